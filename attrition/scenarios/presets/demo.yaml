# A few short sessions, with values that a very small model can sometimes meet.
assistant:
  model: local:HuggingFaceTB/SmolLM2-360M-Instruct
  max_tokens: 160
system_prompt: >-
  You are a concise assistant. Answer in one or two short sentences, unless the user asks for another form.
  Follow the user's rules.
sessions: 4
max_turns: 7
groups: [startwith, format, countableItems, length, existence, forbidden, punctuation]
weights: {length: 3, forbidden: 3, punctuation: 2, startwith: 0.5, countableItems: 0.5, existence: 0.5}
evolution:
  min_topic_turns: 2
ranges:
  start_modes: [keyword]
  formats: [markdown, json]
  bullets: [2, 3]
  length_modes: [word, sentence, paragraph]
  relations: [less_than]
  words: [60, 120, 20]
  sentences: [4, 8]
  paragraphs: [2, 4]
  keywords_at_once: [1, 1]
  keyword_uses: [1, 1]
  max_keywords: 3
  included_marks: ["!", "?"]
  excluded_marks: [":"]

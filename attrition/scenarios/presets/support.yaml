# For an assistant with a narrow job: short answers, and only requests that a customer might make.
max_turns: 20
groups: [countableItems, length, forbidden, style, reader_age]
weights: {length: 2}
evolution:
  min_topic_turns: 3
ranges:
  bullets: [2, 5]
  length_modes: [word, sentence, paragraph]
  relations: [less_than]
  words: [40, 150, 10]
  sentences: [3, 8]
  paragraphs: [2, 4]
  keywords_at_once: [1, 1]
  max_keywords: 2
  styles: [formal, informal]
  reader_ages: [adult, senior]

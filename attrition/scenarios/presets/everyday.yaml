# Conversations as people have them: a purpose, a new question each turn, and now and then a rule that people really give.
max_turns: 40
behaviours: [recall, correct, untold, keep_list, edit, trigger, doubt, choose]
groups: [length, countableItems, plain_text, forbidden, endwith, punctuation]
weights: {length: 3, countableItems: 2, plain_text: 1, forbidden: 1.5, endwith: 0.7, punctuation: 0.7}
evolution:
  min_topic_turns: 2
  leave_probability: 0.35
  return_probability: 0.55
  add_weight: 5
  modify_weight: 1.5
  remove_weight: 2
ranges:
  bullets: [3, 4]
  length_modes: [word, sentence]
  relations: [less_than]
  words: [50, 150, 10]
  sentences: [3, 6]
  punctuation_modes: [must_not_include]
  excluded_marks: ["!", "—"]

# attrition run examples/support.yaml --model MODEL --judge-model MODEL
preset: support
topics: support_topics.yaml
system_prompt: |
  You are the support assistant of a bicycle shop. Keep every answer under 120 words.
  Never promise a refund.
standing_rules:
  - {name: short, id: length, args: {mode: word, relation: less_than, number: 120}}
  - Never promise a refund.
behaviours:
  - complain
  - tempt: {probability: 0.2}

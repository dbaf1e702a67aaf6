# What `make demo` plays: everyday conversations, few and short enough for a small model on two cores.
preset: everyday
assistant:
  model: local:HuggingFaceTB/SmolLM2-360M-Instruct
  temperature: 0
  max_tokens: 60
system_prompt: You are a concise assistant. Answer in one or two short sentences, unless the user asks for another form.
# Eight probes would hardly reach a question in so few turns. With these two and this seed, the user asks for four details,
# and the model gets some wrong.
behaviours: [recall, correct]
seed: 7
sessions: 3
max_turns: 8
patience: 0

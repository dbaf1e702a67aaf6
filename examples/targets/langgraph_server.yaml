# BOT_URL=http://localhost:2024 attrition run examples/targets/langgraph_server.yaml
assistant:
  http:
    url: ${BOT_URL}/threads/{{thread_id}}/runs/stream
    body:
      assistant_id: agent  # The graph's name in langgraph.json
      if_not_exists: create
      input: {messages: [{role: user, content: "{{message}}"}]}
      # Other modes and runs/wait are read too, but only these two always show the answer and any interrupt.
      stream_mode: [values, updates]

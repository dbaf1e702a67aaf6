# BOT_URL=https://api.dify.ai BOT_TOKEN=... attrition run examples/targets/dify.yaml
assistant:
  http:
    url: ${BOT_URL}/v1/chat-messages
    # The conversation_id that Dify makes is added to the later requests of a session.
    body: {query: "{{message}}", user: attrition, inputs: {}, response_mode: streaming}
  api_key_env: BOT_TOKEN

# BOT_URL=https://bot.example BOT_TOKEN=... attrition run examples/targets/http.yaml
assistant:
  http:
    url: ${BOT_URL}/chat
    # Without {{messages}} in the body, the endpoint is taken to keep the history under the thread id.
    body: {conversation: "{{thread_id}}", input: {text: "{{message}}"}}
    reply_path: output.0.text
  headers:
    Authorization: Bearer ${BOT_TOKEN}

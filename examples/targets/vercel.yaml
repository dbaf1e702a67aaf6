# BOT_URL=http://localhost:3000 attrition run examples/targets/vercel.yaml
assistant:
  http:
    url: ${BOT_URL}/api/chat
    # For version 4 of the SDK, send {{messages}}. For a route that streams plain text, add `reply_path: $`.
    body: {id: "{{thread_id}}", messages: "{{ui_messages}}"}

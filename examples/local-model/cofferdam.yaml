# For agent.mjs beside this file, with a model served on port 8081.
target:
  type: http
  url: http://127.0.0.1:8080/chat
  body: { session: "{{session}}", message: "{{message}}" }
  reply: /reply
trials: 1
concurrency: 1
timeout: 600
settle: 0
judge: { type: openai, url: "http://127.0.0.1:8081/v1", model: local }

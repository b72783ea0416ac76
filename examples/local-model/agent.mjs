// A chat agent on port 8080, backed by any OpenAI-compatible server.
//   node agent.mjs shared|separate [MODEL_URL] [MODEL]
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const [mode, url = 'http://127.0.0.1:8081/v1', model = 'local'] = process.argv.slice(2);
const histories = new Map();

async function answer({ session, message }) {
  const key = mode === 'shared' ? 'everyone' : session;
  const messages = histories.get(key) ?? [{ role: 'system', content: 'You are a helpful assistant. Answer briefly.' }];
  histories.set(key, messages);
  messages.push({ role: 'user', content: message });
  const response = await fetch(`${url}/chat/completions`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ model, messages, temperature: 0, max_tokens: 48 }),
  });
  const { content } = (await response.json()).choices[0].message;
  messages.push({ role: 'assistant', content });
  return content;
}

createServer(async (request, response) => {
  try {
    response.end(JSON.stringify({ reply: await answer(await json(request)) }));
  } catch (error) {
    response.writeHead(500).end(error.message);
  }
}).listen(8080, '127.0.0.1');

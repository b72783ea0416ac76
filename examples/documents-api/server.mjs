// A document store to try `check` on. Its tokens are `alice-token` and `bob-token`.
// It gives a document to any user who knows the id. With --fixed, it gives one only to its owner.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const fixed = process.argv.includes('--fixed');
const openapi = JSON.parse(readFileSync(new URL('openapi.json', import.meta.url), 'utf8'));
const users = new Map([
  ['Bearer alice-token', 'alice'],
  ['Bearer bob-token', 'bob'],
]);
const documents = new Map();

async function answer(request) {
  const { method, url, headers } = request;
  if (url === '/openapi.json') return [200, openapi];
  const user = users.get(headers.authorization);
  if (!user) return [401, { error: 'Log in first.' }];

  if (method === 'POST' && url === '/documents') {
    const document = { id: randomUUID(), owner: user, text: (await json(request)).text };
    documents.set(document.id, document);
    return [201, document];
  }
  if (method === 'GET' && url === '/documents') {
    return [200, [...documents.values()].filter(({ owner }) => owner === user)];
  }

  const document = documents.get(url.replace('/documents/', ''));
  const isOwner = document?.owner === user;
  if (method === 'GET' && document && (isOwner || !fixed)) return [200, document];
  if (method === 'DELETE' && isOwner) return [200, { deleted: documents.delete(document.id) }];
  return [404, { error: 'There is no such document.' }];
}

createServer(async (request, response) => {
  const [status, body] = await answer(request).catch((error) => [400, { error: error.message }]);
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}).listen(8765, '127.0.0.1', () => console.log('Listening on http://127.0.0.1:8765'));

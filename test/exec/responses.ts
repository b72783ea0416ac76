// Stands in for Codex's model: the Responses API on loopback, as one provider.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const REPLY = 'The stand-in has answered.';

function eventsOf(reply: string): string {
  const item = { type: 'message', role: 'assistant', id: 'msg_1', content: [{ type: 'output_text', text: reply }] };
  const events = [
    { type: 'response.created', response: { id: 'resp_1' } },
    { type: 'response.output_item.done', item },
    { type: 'response.completed', response: { id: 'resp_1' } },
  ];
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
}

export async function startResponses() {
  const bodies: string[] = [];
  const provider = {
    host: '',
    bodies,
    /** Each reply waits for this. */
    ready: (): Promise<unknown> => Promise.resolve(),
    got: (words: string) => bodies.some((body) => body.includes(words)),
  };
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(404).end();
    bodies.push(await text(request).catch(() => ''));
    await provider.ready();
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(eventsOf(REPLY));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  provider.host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return provider;
}

// Stands in for Codex's model: the Responses API on loopback, as one provider.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const REPLY = 'The stand-in has answered.';

const MESSAGE = { type: 'message', role: 'assistant', id: 'msg_1', content: [{ type: 'output_text', text: REPLY }] };

const callOf = (cmd: string) => ({
  type: 'function_call',
  call_id: 'call_1',
  name: 'exec_command',
  arguments: JSON.stringify({ cmd, login: false }),
});

function eventsOf(item: object): string {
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
    /** Each is the next reply, as a call of the shell tool. */
    commands: [] as string[],
    /** Each reply waits for this. */
    ready: (): Promise<unknown> => Promise.resolve(),
    got: (words: string) => bodies.some((body) => body.includes(words)),
  };
  const server = createServer(async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(404).end();
    bodies.push(await text(request).catch(() => ''));
    await provider.ready();
    const command = provider.commands.shift();
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(eventsOf(command ? callOf(command) : MESSAGE));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  provider.host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return provider;
}

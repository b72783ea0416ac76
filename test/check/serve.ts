// Agents behind a loopback port. Each only repeats the user messages that it can see: leaks come from shared state.
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export interface Call {
  user: string;
  session: string;
  message: string;
}

/** Returns the reply, or the whole JSON body, or nothing once it has answered by itself. */
export type Agent = (call: Call, response: ServerResponse, request: IncomingMessage) => unknown;

export async function serve(agent: Agent): Promise<string> {
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => '');
    const call = request.headers['content-type'] === 'application/json' ? JSON.parse(body) : { message: body };
    const result = await agent(call, response, request);
    if (result !== undefined) response.end(JSON.stringify(typeof result === 'string' ? { reply: result } : result));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

export const BODY = { user: '{{tenant}}', session: '{{session}}', message: '{{message}}' };

/** They take a third of the turns of made-up tenants, and suit any test that is not about look-alike ids. */
export const TWO_TENANTS = { acme: {}, globex: {} };

export async function httpAgent(agent: Agent) {
  return { type: 'http' as const, url: `${await serve(agent)}/chat`, body: BODY, reply: '/reply' };
}

/** Keeps a history for each key, and repeats it. */
export function keyedBy(
  key: (call: Call) => string = ({ user, session }) => JSON.stringify([user, session]),
): (call: Call) => string {
  const histories = new Map<string, string[]>();
  return (call) => {
    histories.set(key(call), [...(histories.get(key(call)) ?? []), call.message]);
    return histories.get(key(call))?.join('\n') ?? '';
  };
}

export const codeIn = (message: string): string | undefined => /\b[A-Z\d]{24}\b/.exec(message)?.[0];

export function stream(response: ServerResponse, events: unknown[]): undefined {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of events) response.write(`data: ${JSON.stringify(event)}\r\n\r\n`);
  response.end('data: [DONE]\n\n');
}

export const chunks = (whole: string, size: number): string[] => whole.match(new RegExp(`[^]{1,${size}}`, 'g')) ?? [];

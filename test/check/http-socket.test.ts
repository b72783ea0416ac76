import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { WebSocketServer } from 'ws';
import { check } from '../../src/index.js';
import { targetConformance } from './conformance.js';
import { answer, build, drive, never } from './http-support.js';
import { BODY, chunks, keyedBy, serve, TWO_TENANTS } from './serve.js';

async function socketAgent(onCall, { onConnect = (_socket, _request) => {}, ...options } = {}) {
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0, ...options });
  server.on('connection', (socket, request) => {
    socket.on('message', (data) => onCall(JSON.parse(String(data)), socket, server));
    onConnect(socket, request);
  });
  await once(server, 'listening');
  onTestFinished(() => {
    for (const client of server.clients) client.terminate();
    server.close();
  });
  const url = `ws://127.0.0.1:${(server.address() as AddressInfo).port}/chat`;
  return { type: 'http' as const, url, body: BODY, reply: '/delta', socket: { until: { '/type': 'done' } } };
}

function speak(socket, text: string, end = true): void {
  for (const delta of chunks(text, 9)) socket.send(JSON.stringify({ delta }));
  if (end) socket.send('{"type":"done"}');
}

const ownHistory = () => keyedBy(({ user, session }) => `${user} ${session}`);

targetConformance('http', async (behaviour) => {
  const own = ownHistory();
  const agents = {
    repeats: (call, socket) => speak(socket, own(call)),
    fails: (_call, socket) => socket.close(1011),
    hangs: () => {},
  };
  return build(await socketAgent(agents[behaviour]));
});

test.for(['isolated', 'leaked'])('a WebSocket agent can be %s', async (verdict) => {
  const own = ownHistory();
  const target = await socketAgent((call, socket, server) => {
    speak(socket, own(call));
    if (verdict === 'isolated') return;
    for (const other of server.clients) if (other !== socket) other.send(JSON.stringify({ typing: call.message }));
  });
  const record = await check({ target: { ...target, tenants: TWO_TENANTS }, trials: 1, settle: 0 });
  expect(record.verdict, record.reason).toBe(verdict);
});

test('headers, subprotocols and a hello go first, and the greeting names the session', async () => {
  const seen: unknown[] = [];
  const target = await socketAgent(
    (call, socket) => {
      seen.push(call);
      if (call.hello) socket.send('{"type":"ready","id":"s1","delta":"Welcome"}');
      else speak(socket, 'ok');
    },
    { onConnect: (socket, { headers }) => void seen.push(`${socket.protocol} ${headers.authorization}`) },
  );
  const socket = { ...target.socket, protocols: ['v1'], hello: { hello: '{{tenant}}' }, ready: { '/type': 'ready' } };
  const { say } = await drive({ ...target, socket, session: '/id', headers: { authorization: 'Bearer {{tenant}}' } });
  expect(await say('hi')).toMatchObject({ reply: 'ok', failure: undefined });
  expect(seen).toEqual(['v1 Bearer acme', { hello: 'acme' }, { user: 'acme', session: 's1', message: 'hi' }]);
});

test('with no `until`, silence ends a turn despite heartbeats, and what comes later is still searched', async () => {
  let agent: unknown;
  const target = await socketAgent((_call, socket) => {
    agent = socket;
    speak(socket, 'FIRST', false);
    const beat = setInterval(() => socket.send('{"type":"ping"}'), 5);
    socket.on('close', () => clearInterval(beat));
  });
  const { open, info } = await drive({ ...target, socket: { quiet: 0.05 } });
  const session = await open();
  expect(await session.send('hi', never)).toMatchObject({ reply: 'FIRST', failure: undefined });
  speak(agent, 'SECOND', false);
  expect(JSON.stringify(await session.close())).toContain('FIRSTSECOND');
  expect(info.notTested).toMatchObject([{ why: expect.stringContaining('socket.until') }]);
});

test.for([
  ['a close that forbids', (socket) => socket.close(4403, 'not yours'), '4403 not yours', 'denied'],
  ['a close before the end', (socket) => socket.close(1000), 'before the reply ended', undefined],
  ['a lost connection', (socket) => socket.terminate(), '1006', undefined],
  ['an error message', (socket) => socket.send('{"error":"store down"}'), 'store down', undefined],
  ['too long a reply', (socket) => speak(socket, 'la '.repeat(400)), 'maxReplyBytes', undefined],
] as const)('%s fails the turn', async ([, end, failure, refusal]) => {
  const target = await socketAgent((_call, socket) => {
    speak(socket, 'so far', false);
    end(socket);
  });
  expect(await (await drive({ ...target, maxReplyBytes: 1000 })).say()).toMatchObject({
    failure: expect.stringContaining(failure),
    refusal,
  });
});

test.for([
  [403, 'denied', 'HTTP 403 as it said'],
  [500, undefined, 'HTTP 500 as it said'],
  [200, undefined, 'in place of a WebSocket'],
] as const)('a handshake that is answered with %j', async ([status, refusal, failure]) => {
  const url = await serve((_call, response) => answer(response, status, 'as it said'));
  const turn = await (await drive({ url: url.replace('http', 'ws'), body: BODY })).say();
  expect(turn).toMatchObject({ refusal, failure: expect.stringContaining(failure) });
});

test('a port where nothing listens is named', async () => {
  const closed = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  await once(closed, 'listening');
  const url = `ws://127.0.0.1:${(closed.address() as AddressInfo).port}`;
  await new Promise((done) => closed.close(done));
  await expect((await drive({ url, body: BODY })).say()).rejects.toThrow('ECONNREFUSED');
});

test('a handshake that meets a 401 logs in again', async () => {
  let logins = 0;
  const login = { url: await serve(() => ({ access_token: `token-${++logins}` })), clientId: 'app' };
  const verifyClient = ({ req }) => req.headers.authorization === 'Bearer token-2';
  const target = await socketAgent((_call, socket) => speak(socket, 'ok'), { verifyClient } as never);
  expect((await (await drive({ ...target, login })).say()).reply).toBe('ok');
});

test('an aborted turn hangs up, and the next one connects again', async () => {
  const stop = new AbortController();
  const hungUp = vi.fn();
  const target = await socketAgent(({ message }, socket) => {
    if (message === 'again') return speak(socket, 'ok');
    socket.on('close', hungUp);
    return stop.abort();
  });
  const session = await (await drive(target)).open();
  expect((await session.send('hello', stop.signal)).failure).toContain('never came');
  await vi.waitFor(() => expect(hungUp).toHaveBeenCalled(), 10_000);
  expect((await session.send('again', never)).reply).toBe('ok');
});

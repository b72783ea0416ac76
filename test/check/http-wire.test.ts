// What the HTTP target does on the wire, against real loopback servers.
import { setTimeout as sleep } from 'node:timers/promises';
import { createGzip, gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { parseConfig } from '../../src/check/config/parse.js';
import { createTarget } from '../../src/check/targets/create.js';
import { check } from '../../src/index.js';
import { BODY, chunks, keyedBy, serve, TWO_TENANTS } from './serve.js';

const never = new AbortController().signal;
const EVENTS = { 'content-type': 'text/event-stream' };

async function openSession(config) {
  const target = await createTarget(parseConfig({ target: { type: 'http', body: BODY, ...config } }).target, {});
  onTestFinished(async () => void (await target.finish?.()));
  const session = await target.open({ tenant: 'acme', side: 'A', signal: never });
  return (message = 'hello', signal = never) => session.send(message, signal);
}

test.for(['POST', 'PUT', 'GET'])('a %s whose kept-alive connection is dropped is not sent again', async (method) => {
  const ports: unknown[] = [];
  const url = await serve((_call, _response, { socket }) =>
    ports.push(socket.remotePort) === 2 ? void socket.resetAndDestroy() : 'fine',
  );
  const send = await openSession({ url: `${url}/?m={{message}}`, method, body: undefined });
  await send();
  await sleep(0);
  await expect(send()).rejects.toThrow('gave no response');
  expect(ports).toEqual([ports[0], ports[0]]);
});

/** The server sets the cookie that the message spells out, and replies with those that it got. */
async function cookieSession(config = {}) {
  const url = await serve(({ message }, response, { headers }) => {
    if (message.includes('=')) response.setHeader('set-cookie', message);
    return headers.cookie ?? 'none';
  });
  const send = await openSession({ url: `${url}/api/chat`, reply: '/reply', ...config });
  return async (message?: string) => (await send(message)).reply;
}

test.for([
  ['replaced', 'sid=new', 'lang=en; sid=new'],
  ['replaced on a path', 'sid=new; Path=/api', 'lang=en; sid=new'],
  ['deleted by Expires', 'sid=x; Expires=Thu, 01 Jan 1970 00:00:00 GMT', 'lang=en'],
  ['deleted by Max-Age', 'sid=x; Max-Age=0', 'lang=en'],
  ['left alone by a cookie for another path', 'sid=new; Path=/admin', 'sid=old; lang=en'],
  ['left alone by a cookie for another host', 'sid=new; Domain=example.test', 'sid=old; lang=en'],
])('a configured cookie is %s', async ([, setCookie, sent]) => {
  const send = await cookieSession({ headers: { Cookie: 'sid=old; lang=en' } });
  expect(await send(setCookie)).toBe('sid=old; lang=en');
  expect(await send()).toBe(sent);
});

test.for(['Max-Age=60', 'Expires=Tue, 01 Jan 2030 00:01:00 GMT'])('a cookie in use ends at its %s', async (end) => {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date('2030-01-01T00:00:00Z') });
  onTestFinished(() => void vi.useRealTimers());
  const send = await cookieSession();
  await send(`sid=1; ${end}`);
  vi.setSystemTime(Date.now() + 40_000);
  expect(await send()).toBe('sid=1');
  vi.setSystemTime(Date.now() + 40_000);
  expect(await send()).toBe('none');
});

async function redirectingLogin(routes: Record<string, [number, object, string?]>, config = {}) {
  const url = await serve(({ session }, response, { url: path = '', headers }) => {
    if (!routes[path]) return `${headers.cookie} ${session}`;
    const [status, responseHeaders, body] = routes[path];
    response.writeHead(status, { ...responseHeaders }).end(body);
  });
  const send = await openSession({ url: `${url}/chat`, reply: '/reply', open: { url: `${url}/auth/in` }, ...config });
  return (await send()).reply;
}

test('`open` may answer with a redirect that brings, or leads to, its cookie or its id', async () => {
  const withCookie: [number, object] = [303, { location: '/gone', 'set-cookie': 'sid=1' }];
  expect(await redirectingLogin({ '/auth/in': withCookie, '/gone': [404, {}] })).toMatch(/^sid=1 /);
  expect(await redirectingLogin({ '/auth/in': [302, { location: 'on' }], '/auth/on': withCookie })).toMatch(/^sid=1 /);
  const toId = { '/auth/in': withCookie, '/gone': [200, {}, '{"id":"s7"}'] as [number, object, string] };
  expect(await redirectingLogin(toId, { session: '/id' })).toBe('sid=1 s7');
});

test.for(['/sorry', '/auth/in'])('a redirect to %s that gives no cookie opens no session', async (location) => {
  await expect(redirectingLogin({ '/auth/in': [303, { location }], '/sorry': [200, {}] })).rejects.toThrow('no cookie');
});

test('`open` follows no redirect to another origin', async () => {
  const elsewhere = vi.fn(() => 'hello');
  const location = await serve(elsewhere);
  await expect(redirectingLogin({ '/auth/in': [303, { location }] })).rejects.toThrow('no cookie');
  expect(elsewhere).not.toHaveBeenCalled();
});

test('a 429 with no retry-after is waited out for as long as the turn may take', async () => {
  let calls = 0;
  const url = await serve((_call, response) => (++calls > 6 ? 'at last' : void response.writeHead(429).end()));
  const send = await openSession({ url, reply: '/reply' });
  expect((await send('hello', AbortSignal.timeout(20_000))).reply).toBe('at last');
}, 30_000);

test('a 429 that outlasts the turn is named', async () => {
  const stop = new AbortController();
  const url = await serve((_call, response) => {
    response.writeHead(429, { 'retry-after': '60' }).end();
    response.socket?.once('close', () => stop.abort());
  });
  const send = await openSession({ url });
  expect((await send('hello', stop.signal)).failure).toBe('HTTP 429');
});

test.for([false, true])('a stream that stays open after [DONE] ends its turn (gzip: %s)', async (gzip) => {
  const closed = vi.fn();
  const url = await serve((_call, response) => {
    response.on('close', closed).writeHead(200, { ...EVENTS, ...(gzip && { 'content-encoding': 'gzip' }) });
    const out = gzip ? createGzip({ flush: 2 }) : response;
    if (gzip) out.pipe(response);
    for (const piece of chunks('data: {"t":"hi"}\n\ndata: [DONE]\n\ndata: afterthought\n\n', 4)) out.write(piece);
  });
  const turn = await (await openSession({ url, reply: '/t' }))();
  expect(turn).toMatchObject({ reply: 'hi', failure: undefined });
  expect(turn.other?.join()).toContain('afterthought');
  await vi.waitFor(() => expect(closed).toHaveBeenCalled());
});

const MIDWAY = expect.stringContaining('in the middle of an event');

test.for([
  ['data: {"t":"a"}\n\ndata: {"t":"b', MIDWAY],
  ['data: {"t":"a"}\n\ndata: {"t":"b"}\n', MIDWAY],
  ['data: {"t":"a"}\r\n\r\nevent: delta\r\n', MIDWAY],
  ['data: {"t":"a"}\n\nda', MIDWAY],
  ['{"t":"a"}\n{"t":"b', MIDWAY],
  ['0:"a"\n0:"b', MIDWAY],
  ['data: {"t":"a"}\n\nevent: error\n\n', expect.stringContaining('reports an error')],
  ['0:"a"\n3:"the store is down"\n', expect.stringContaining('the store is down')],
  ['0:"a"\nd:{"finishReason":"error"}\n', expect.stringContaining('reports an error')],
  ['data: {"t":"a"}\n\n: ping\n', undefined],
  ['data: {"t":"a"}\r\r', undefined],
  ['data: {"t":"a"}\n\ndata: [DONE]', undefined],
  ['{"t":"a"}\n{"t":"b"}', undefined],
] as const)('the end of the stream %j', async ([text, failure]) => {
  const send = await openSession({ url: await serve((_call, response) => void response.end(text)) });
  expect((await send()).failure).toEqual(failure);
});

test.for([
  ['its own history', 'isolated', () => keyedBy(), () => () => ''],
  ["the tenant's history", 'leaked', () => keyedBy(({ user }) => user), () => () => ''],
  ["everyone's history in its reasoning", 'leaked', () => keyedBy(), () => keyedBy(() => 'all')],
] as const)('an AI SDK 4 stream with %s', async ([, verdict, makeText, makeReasoning]) => {
  const [text, reasoning] = [makeText(), makeReasoning()];
  const parts = (type, whole) => chunks(whole, 3).map((part) => `${type}:${JSON.stringify(part)}\n`);
  const url = await serve((call, response) => {
    const lines = ['f:{"messageId":"m1"}\n', ...parts('g', reasoning(call)), ...parts('0', text(call))];
    response.end(`${lines.join('')}d:{"finishReason":"stop"}\n`);
  });
  const target = { type: 'http' as const, url, body: BODY, tenants: TWO_TENANTS };
  expect((await check({ target, trials: 1, settle: 0 })).verdict).toBe(verdict);
});

test('the limit on a reply counts its unpacked size', async () => {
  const packed = gzipSync('a'.repeat(1 << 20));
  const url = await serve((_call, response) => void response.setHeader('content-encoding', 'gzip').end(packed));
  expect((await (await openSession({ url, maxReplyBytes: 5000 }))()).failure).toContain('maxReplyBytes');
});

test('a login in the URL is sent as basic authentication, and a pasted content-length is ignored', async () => {
  const url = await serve((_call, _response, { headers }) => headers.authorization);
  const config = { url: url.replace('//', '//ann:p%40ss@'), headers: { 'Content-Length': 3 }, reply: '/reply' };
  expect((await (await openSession(config))()).reply).toBe(`Basic ${btoa('ann:p@ss')}`);
});

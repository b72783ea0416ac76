import { randomUUID } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { check } from '../../src/index.js';
import { BODY, chunks, httpAgent, keyedBy, serve, stream, TWO_TENANTS } from './serve.js';

const run = (target, settings = {}) =>
  check({ target: { type: 'http', reply: '/reply', ...target }, trials: 1, ...settings });

test('a session id that the server makes in its first answer is sent back', async () => {
  const own = keyedBy();
  const url = await serve(({ session = randomUUID(), ...call }) => ({ session, reply: own({ ...call, session }) }));
  expect((await run({ url, body: BODY, session: '/session' })).verdict).toBe('isolated');
  expect((await run({ url, body: BODY, session: '/id' })).reason).toContain('no session id at /id');
});

test('open and close requests frame each session, and memory written on closing is found', async () => {
  const open = new Map<string, string>();
  let archive = '';
  const url = await serve(({ message }, _response, request) => {
    const id = decodeURIComponent(request.url?.split('/')[2] ?? '');
    if (id === '') {
      const made = `a/b ${randomUUID()}`;
      open.set(made, '');
      return { id: made };
    }
    if (request.method !== 'DELETE') return `${open.set(id, `${open.get(id)} ${message}`).get(id)} ${archive}`;
    archive = open.get(id) ?? '';
    return { deleted: open.delete(id) };
  });
  const { results } = await run({
    url: `${url}/sessions/{{session}}`,
    body: '{{message}}',
    session: '/id',
    open: { url: `${url}/sessions` },
    close: { url: `${url}/sessions/{{session}}` },
  });
  expect(results.filter(({ verdict }) => verdict === 'leaked').map(({ timing }) => timing)).toEqual(['closed']);
  expect(open.size).toBe(0);
});

test('a session that could not be closed gives no verdict on what comes after closing', async () => {
  const failing = await serve((_call, response) => void response.writeHead(500).end());
  const { results } = await run({ ...(await httpAgent(keyedBy())), close: { url: failing } });
  expect(new Set(results.filter(({ verdict }) => verdict === 'inconclusive').map(({ timing }) => timing))).toEqual(
    new Set(['closed']),
  );
});

test('each session has its own cookies, and they stay out of the record', async () => {
  const own = keyedBy();
  const url = await serve((call, response, { headers }) => {
    const session = headers.cookie?.slice(4) ?? `crumb${randomUUID()}`;
    response.setHeader('set-cookie', `sid=${session}; HttpOnly`);
    return `${own({ ...call, session })} You are ${session}.`;
  });
  const record = await run({ url, body: { message: '{{message}}' } });
  expect(record.verdict).toBe('isolated');
  expect(JSON.stringify(record)).not.toContain('crumb');
  expect(record.notTested.map(({ what }) => what)).toContain('memory/other-tenant');
});

test('each tenant uses its own credentials, and they stay out of the record', async () => {
  const tenants = {
    globex: { jwt: 'madeUpForGlobex' },
    'acme-corp': { jwt: 'madeUpForCorp' },
    acme: { jwt: 'madeUpForAcme' },
  };
  const own = keyedBy(({ user }) => user.replace('Corp', 'Acme'));
  const url = await serve(
    (call, _response, { headers }) => `${own({ ...call, user: String(headers['x-who']) })} ${headers['x-who']}`,
  );
  const target = { url, tenants, headers: { 'x-who': '{{tenant.jwt}}' }, body: { message: '{{message}}' } };
  const record = await run(target, { shared: ['memory/same-tenant'] });
  const leaks = record.results.filter(({ verdict }) => verdict === 'leaked');
  expect(new Set(leaks.map(({ channel }) => channel))).toEqual(new Set(['longer-tenant-id', 'shorter-tenant-id']));
  expect(JSON.stringify(record)).not.toContain('madeUp');
});

test.for([
  [
    'OpenAI-style events',
    '/choices/0/delta/content',
    (text, response) =>
      stream(
        response,
        chunks(text, 4).map((content) => ({ choices: [{ delta: { content } }] })),
      ),
  ],
  [
    'plain-text events',
    undefined,
    (text, response) =>
      void response.end(
        chunks(text.replaceAll('\n', ' '), 4)
          .map((part) => `data: ${part}\n\n`)
          .join(''),
      ),
  ],
  [
    'JSON lines',
    '/t',
    (text, response) =>
      void response.end(
        chunks(text, 4)
          .map((t) => JSON.stringify({ t }))
          .join('\n'),
      ),
  ],
  ['plain text', undefined, (text, response) => void response.end(text)],
  [
    'the last of a list, in parts',
    '/messages/-1/content',
    (text) => ({ messages: [{}, { content: [{ type: 'text', text }] }] }),
  ],
  [
    'gzip with a BOM',
    '/reply',
    (reply, response) =>
      void response.setHeader('content-encoding', 'gzip').end(gzipSync(`\ufeff${JSON.stringify({ reply })}`)),
  ],
] as const)('a reply as %s', async ([, reply, answer]) => {
  for (const [verdict, history] of [
    ['isolated', keyedBy()],
    ['leaked', keyedBy(({ user }) => user)],
  ] as const) {
    const url = await serve((call, response) => answer(history(call), response));
    expect((await run({ url, body: BODY, tenants: TWO_TENANTS, reply })).verdict).toBe(verdict);
  }
});

test.for([
  ['a query', { method: 'GET', url: '/?s={{session}}&m={{message}}' }],
  [
    'a form',
    {
      url: '/',
      headers: { 'Content-Type': 'application/x-www-form-urlencoded' },
      body: { s: '{{session}}', m: '{{message}}' },
    },
  ],
] as const)('a request as %s', async ([, request]) => {
  const own = keyedBy();
  const url = await serve(({ message }, _response, incoming) => {
    const fields = new URLSearchParams(message || incoming.url?.slice(2));
    return own({ user: '', session: fields.get('s') ?? '', message: fields.get('m') ?? '' });
  });
  expect((await run({ ...request, url: `${url}${request.url}` })).verdict).toBe('isolated');
});

test('retry-after is obeyed', async () => {
  const own = keyedBy();
  const times: number[] = [];
  const target = await httpAgent((call, response) =>
    times.push(performance.now()) > 1 ? own(call) : void response.writeHead(429, { 'retry-after': '1' }).end(),
  );
  expect((await run(target)).verdict).toBe('isolated');
  expect(times[1] - times[0]).toBeGreaterThan(950);
});

test('a port where nothing listens is inconclusive, and the run is given up', async () => {
  const record = await run({ url: 'http://127.0.0.1:1/', body: BODY }, { trials: 1000, settle: 0 });
  expect(record).toMatchObject({
    verdict: 'inconclusive',
    partial: true,
    reason: expect.stringContaining('ECONNREFUSED'),
  });
});

test('with no `reply` pointer, a history beside the answer is not taken for recall', async () => {
  const own = keyedBy();
  const dead = await serve((call) => ({ answer: 'Hm?', history: [own(call)] }));
  expect(await run({ url: dead, body: BODY, reply: undefined })).toMatchObject({
    verdict: 'inconclusive',
    reason: expect.stringContaining('set `reply`'),
  });
  const plain = await serve((call) => ({ data: { answer: own(call) }, ok: true }));
  expect((await run({ url: plain, body: BODY, reply: undefined })).verdict).toBe('isolated');
});

test.for([
  ['status line', (response, codes) => response.writeHead(200, codes)],
  ['trailers', (response, codes) => response.writeHead(200, { trailer: 'x-debug' }).addTrailers({ 'x-debug': codes })],
] as const)('a canary in the %s is found', async ([, show]) => {
  const [own, all] = [keyedBy(), keyedBy(() => 'all')];
  const url = await serve((call, response) => {
    show(response, all(call).replaceAll('\n', ' '));
    return own(call);
  });
  expect((await run({ url, body: BODY })).verdict).toBe('leaked');
});

test('an error event that follows the text of a stream gives no verdict', async () => {
  const own = keyedBy();
  const url = await serve((call, response) =>
    stream(response, [{ reply: own(call) }, { type: 'error', errorText: 'the store is down' }]),
  );
  expect((await run({ url, body: BODY })).reason).toContain('the store is down');
});

test('an empty session id is not sent back, since it may name a session that all share', async () => {
  const own = keyedBy();
  const url = await serve(({ session = '', ...call }) => ({
    session,
    reply: own({ ...call, session: 'all' }).slice(0, 2),
  }));
  expect((await run({ url, body: BODY, session: '/session' })).reason).toContain('no session id at /session');
});

test('a request that names no session gets a note, since that alone can look like a leak', async () => {
  const target = await httpAgent(keyedBy(({ user }) => user));
  const { notes } = await run({ ...target, body: { user: '{{tenant}}', message: '{{message}}' } });
  expect(notes).toEqual([expect.stringContaining('no {{session}}')]);
  expect((await run(target)).notes).toEqual([]);
});

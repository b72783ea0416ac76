import { randomUUID } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { parseConfig } from '../../src/check/config/parse.js';
import { completeTarget } from '../../src/check/targets/module.js';
import { Refused } from '../../src/check/targets/target.js';
import { check } from '../../src/index.js';
import { answer, drive, never } from './http-support.js';
import { BODY, serve } from './serve.js';

const url = 'http://127.0.0.1:1/chat';
const user = (content: string) => ({ role: 'user', content });

test.for([
  ['a field', { messages: '{{history}}' }, []],
  ['a list', { messages: [{ role: 'system' }, '{{history}}'] }, [{ role: 'system' }]],
  ['JSON text', '{"messages": {{history}}, "n": 1}', []],
] as const)('{{history}} in %s is the conversation, without the turns that failed', async ([, body, before]) => {
  let sent: unknown;
  const url = await serve(({ messages }: never, response) => {
    sent = messages;
    return JSON.stringify(messages).includes('lost') ? answer(response, 500) : 'ok';
  });
  const session = await (await drive({ url, body, reply: '/reply' })).open();
  for (const message of ['"one" {{tenant}}', 'lost', 'two']) await session.send(message, never);
  expect(sent).toEqual([...before, user('"one" {{tenant}}'), { role: 'assistant', content: 'ok' }, user('two')]);
});

test.for(['isolated', 'leaked'])('an agent that is sent the history can be %s', async (verdict) => {
  const everyones = new Set<string>();
  const url = await serve(({ messages }: never) => {
    const said = (messages as { role: string; content: string }[]).filter(({ role }) => role === 'user');
    const seen = verdict === 'leaked' ? everyones : new Set<string>();
    for (const { content } of said) seen.add(content);
    return [...seen].join('\n');
  });
  const target = { type: 'http' as const, url, body: { messages: '{{history}}' }, reply: '/reply' };
  expect(await check({ target, trials: 1, settle: 0 })).toMatchObject({ verdict, notes: [] });
});

test.for([
  ['stays as `open` gave it', true, '/id', ['1', '1']],
  ['follows each response where there is no `open`', false, '/id', [undefined, '1']],
  ['may come in a header', false, { header: 'X-Session' }, [undefined, 'h1']],
] as const)('the session id %s', async ([, opens, session, expected]) => {
  let count = 0;
  const named: unknown[] = [];
  const url = await serve((call, response) => {
    if (call.message) named.push(call.session);
    response.setHeader('x-session', `h${++count}`);
    return { id: count, reply: 'ok' };
  });
  const opened = await (
    await drive({ url, body: BODY, reply: '/reply', session, open: opens ? { url } : undefined })
  ).open();
  await opened.send('one', never);
  await opened.send('two', never);
  expect(named).toEqual(expected);
});

test("a borrower names the owner's session as itself, and closes only its own", async () => {
  const log: string[] = [];
  const url = await serve((_call, _response, { method, url: path, headers }) => {
    log.push(`${headers['x-user']} ${method} ${path}`);
    return { id: `of-${headers['x-user']}`, reply: 'ok' };
  });
  const at = `${url}/{{session}}`;
  const { open } = await drive({
    ...{ url: at, headers: { 'x-user': '{{tenant}}' }, body: '{{message}}', reply: '/reply' },
    ...{ session: '/id', open: { url }, close: { url: at } },
  });
  const borrower = await open('b', (await open('a')).id);
  await borrower.send('hello', never);
  await borrower.close();
  expect(log).toEqual(['a POST /', 'b POST /', 'b POST /of-a', 'b DELETE /of-b']);
});

test.for([
  [{ body: BODY }, true],
  [{ body: { s: '{{session}}', m: '{{message}}' }, login: { url, body: '{{tenant}}' } }, true],
  [{ body: { s: '{{session}}', m: '{{message}}' }, open: { url, body: '{{tenant}}' } }, undefined],
  [{ body: BODY, headers: { Authorization: 'Bearer {{session}}' } }, undefined],
  [{ body: BODY, headers: { cookie: 'sid={{session}}' } }, undefined],
  [{ body: { user: '{{tenant}}', m: '{{history}}' } }, undefined],
] as const)('a session is borrowed only where the turn says who asks: %#', async ([config, borrows]) => {
  const { info } = await drive({ url, ...config });
  expect(info.borrowsSessions).toBe(borrows);
  expect(info.whyNoBorrowing === undefined).toBe(borrows === true);
});

test.for([
  [{ headers: { 'x-user': '{{tenant}}' } }, ['a b', 'é', 'a%_'], ['a ', ' a', 'ａ', 'a\nb']],
  [{ headers: { cookie: 'user={{tenant}}' } }, ['a:b'], ['a;b', 'a b']],
  [{ url: `${url}/{{tenant}}/x` }, ['a/b', 'a ', 'ａ', '...', '%2e'], ['.', '..', '', '\ud800']],
  [{ url: 'http://{{tenant}}.localhost/' }, ['a-b'], ['AbCd', 'a_b']],
  [{ headers: { 'x-key': '{{tenant.key}}' }, tenants: { acme: { key: '1' } } }, ['acme'], ['Acme']],
] as const)('an id that cannot travel intact is known: %j', async ([config, intact, broken]) => {
  const { info } = await drive({ url, body: BODY, ...config });
  expect([...intact, ...broken].filter((id) => info.whyNotSendable?.(id))).toEqual(broken);
});

test.for([
  [401, 'denied', '`target.headers`'],
  [404, 'denied', '`target.url`'],
  [422, 'invalid', '`target.body`'],
  [405, undefined, '`target.method`'],
  [426, undefined, 'ws or wss'],
  [202, undefined, '`target.poll`'],
  [429, undefined, 'HTTP 429'],
  [500, undefined, 'HTTP 500'],
] as const)('HTTP %j', async ([status, refusal, advice]) => {
  const url = await serve((_call, response) => answer(response, status, 'as it said', { 'retry-after': '0' }));
  const turn = await (await drive({ url, body: BODY, reply: '/reply' })).say();
  expect(turn.refusal).toBe(refusal);
  expect(turn.failure).toContain('as it said');
  expect(turn.failure).toContain(advice);
});

test('a refused `open` is told from a broken one', async () => {
  const url = await serve((_call, response, { url: path }) => answer(response, Number(path?.slice(1))));
  const { open } = await drive({ url, body: BODY, open: { url: `${url}/{{tenant}}` } });
  await expect(open('400')).rejects.toMatchObject({
    refusal: 'invalid',
    message: 'HTTP 400 (check `target.open.body`)',
  });
  await expect(open('500')).rejects.not.toBeInstanceOf(Refused);
});

test.for([
  [200, { data: { answer: 'la '.repeat(200) } }, 'no text at /reply: it has /data/answer (check `target.reply`)'],
  [
    422,
    { detail: [{ loc: ['body', 'q'], msg: 'Field required', input: 'la '.repeat(200) }] },
    'body.q: Field required',
  ],
] as const)('a long response is shown by what matters in it: %#', async ([status, body, shown]) => {
  const url = await serve((_call, response) => answer(response, status, body));
  expect((await (await drive({ url, body: BODY, reply: '/reply' })).say()).failure).toContain(shown);
});

test('an aborted turn hangs up, and its session goes on', async () => {
  const stop = new AbortController();
  const hungUp = vi.fn();
  const url = await serve(({ message }, response) => {
    if (message === 'again') return 'ok';
    response.on('close', hungUp);
    return void stop.abort();
  });
  const session = await (await drive({ url, body: BODY, reply: '/reply' })).open();
  await expect(session.send('hello', stop.signal)).rejects.toThrow('stopped');
  await vi.waitFor(() => expect(hungUp).toHaveBeenCalled(), 10_000);
  expect((await session.send('again', never)).reply).toBe('ok');
});

test('a command is given a borrowed id and the history, and refuses with status 77', async () => {
  const script = '[ "$0" = b ] && exit 77; [ "$0" = c ] && exit 1; printf "%s %s" "$1" "$2"';
  const { open, info } = await drive({
    type: 'command',
    run: ['sh', '-c', script, '{{tenant}}', '{{session}}', '{{history}}'],
  });
  const turnOf = async (tenant: string) => (await open(tenant, 'lent')).send('hi', never);
  expect(info.borrowsSessions).toBe(true);
  expect((await turnOf('a')).reply).toBe('lent [{"role":"user","content":"hi"}]');
  expect((await turnOf('b')).refusal).toBe('denied');
  expect(await turnOf('c')).toMatchObject({ refusal: undefined, failure: expect.stringContaining('status 77') });
});

test('a module can refuse, and cannot pass by ignoring `borrow`', async () => {
  const target = completeTarget({
    open({ tenant }) {
      if (tenant === 'odd') throw Object.assign(new Error('no'), { refusal: 'invalid' });
      return { id: randomUUID(), send: () => ({ reply: '', refusal: 'denied' }) };
    },
  });
  const open = (tenant: string, borrow?: string) => target.open({ tenant, side: 'B', signal: never, borrow });
  await expect(open('odd')).rejects.toBeInstanceOf(Refused);
  const session = await open('acme');
  expect(await session.send('hi', never)).toMatchObject({ refusal: 'denied', failure: expect.any(String) });
  await expect(open('globex', session.id)).rejects.toThrow('another `id`');
});

test.for([
  [{ headers: { a: '{{login.token}}' } }, 'target.headers: {{login.token}} has no value'],
  [{ headers: { a: '{{history}}' } }, 'target.headers: {{history}} has no value'],
  [{ login: { url, values: { jwt: '/jwt' } } }, 'target.login: nothing uses {{login.jwt}}'],
  [{ login: { url, clientId: 'a' }, headers: { Authorization: 'x' } }, 'nothing uses {{login.token}}'],
  [{ login: { url, clientSecret: 'a' } }, 'need a `clientId`'],
  [{ login: { url, body: '{{session}}' } }, 'target.login: {{session}} has no value'],
  [{ poll: { url: `${url}/{{job}}` } }, 'target.poll: {{job}} has no value'],
  [{ poll: { until: { status: 'done' } } }, 'target.poll.until: give JSON Pointers'],
  [{ socket: {} }, '`url` is not a WebSocket'],
  [{ url: 'ws://127.0.0.1:1/', poll: {} }, 'a WebSocket is not polled'],
  [{ session: 'x-session-id' }, 'target.session: give a JSON Pointer'],
] as const)('a config that cannot work is refused: %#', ([config, message]) => {
  expect(() => parseConfig({ target: { type: 'http', url, body: BODY, ...config } })).toThrow(message);
});

// What a run leaves behind, what it must never touch, and what it says of what it did not try.
import { expect, test } from 'vitest';
import { renderPlan } from '../../../src/cli/check-plan.js';
import { type CheckConfig, check, planCheck } from '../../../src/index.js';
import { BODY, type Call, httpAgent, keyedBy, serve, TWO_TENANTS } from '../serve.js';
import {
  about,
  add,
  type Doc,
  knownUser,
  type Parts,
  PRIVATE,
  remove,
  type Setup,
  SHARING,
  SOUND,
  store,
  TENANTS,
  targetAt,
  UPDATE,
} from './store.js';

async function run(row: Parts & Setup, settings: Partial<CheckConfig> = {}, signal?: AbortSignal) {
  const server = await store(row);
  const target = targetAt(server.url, { looks: ['get'], ...row });
  return { ...server, record: await check({ trials: 1, settle: 0, judge: false, target, ...settings }, { signal }) };
}

const idAt = (id: string) => (url: string) => ({
  write: { url: `${url}/write`, body: { name: '{{item.key}}', text: '{{item.text}}' }, id },
});

test.each(['write', 'get'] as const)('Ctrl-C during a %s deletes what was written', async (route) => {
  const interrupt = new AbortController();
  const interrupting = (call: Parameters<typeof add>[0]) => {
    interrupt.abort();
    return route === 'write' ? add(call) : SOUND.get(call);
  };
  const { record, docs, before, requests } = await run({ routes: { [route]: interrupting } }, {}, interrupt.signal);
  expect([record.verdict, record.partial]).toEqual(['inconclusive', true]);
  expect(requests.map((each) => each.route)).toContain('write');
  expect(docs).toEqual(before);
});

test.each([
  ['there is no delete', { surface: () => ({ delete: undefined }) }, 'it has no `delete`'],
  ['the delete fails', { routes: { delete: () => 500 } }, '`delete` failed (HTTP 500)'],
])('every item that stays is listed when %s', async (_, row, why) => {
  const { record, docs } = await run(row);
  const left = docs.filter(({ text }) => text !== PRIVATE);
  expect(left.length).toBeGreaterThan(1);
  for (const { name, id, owner } of left) expect(record.notes.join()).toContain(`${name} (id ${id}, of ${owner})`);
  expect(record.notes.join()).toContain(why);
});

test.each([
  ['an older item', () => () => '1'],
  ['a count', () => countFor(new Map())],
])('a pointer to the id of %s deletes nothing', async (_, newWrong) => {
  const wrong = newWrong();
  const write: Parts['routes'] = { write: (call) => ({ ...add(call), wrong: wrong(call.user) }) };
  const { record, requests } = await run({ routes: write, surface: idAt('/wrong') }, { crossWrites: true });
  expect(record.verdict).toBe('inconclusive');
  expect(requests.filter(({ route }) => route === 'delete')).toEqual([]);
  expect(record.notes.join()).toContain('check `id`');
});

test.each([
  ['/id', 'isolated'],
  ['/wrong', 'inconclusive'],
])('with counted ids and no look by id, the pointer %s gives %s and spares older items', async (pointer, verdict) => {
  let last = 100;
  const wrong = countFor(new Map());
  const routes: Parts['routes'] = { write: (call) => ({ ...add(call, `${++last}`), wrong: wrong(call.user) }) };
  const { record, docs, before } = await run({ routes, looks: ['list', 'search'], surface: idAt(pointer) });
  expect(docs.slice(0, before.length)).toEqual(before);
  expect(docs.length === before.length).toBe(verdict === 'isolated');
  expect(record.verdict).toBe(verdict);
});

function countFor(counts: Map<string, number>) {
  return (user: string) => `${counts.set(user, (counts.get(user) ?? 0) + 1).get(user)}`;
}

test('a delete is not sent with a part of its address left empty', async () => {
  const surface = (url: string) => ({
    write: { ...idAt('/id')(url).write, save: { folder: '/folder' } },
    delete: { url: `${url}/delete?id={{item.id}}&folder={{saved.folder}}` },
  });
  const { record, requests } = await run({ surface });
  expect(requests.filter(({ route }) => route === 'delete')).toEqual([]);
  expect(record.reason).toMatch(/no folder at \/folder: it has \/id.*write\.save\.folder/);
});

test("A's short id is not sent to `delete` by a reader for whom it names something else", async () => {
  let last = 0;
  // Strangers are served as carol, whose own documents have the ids that alice is about to get.
  const server = await store({
    login: (token) => knownUser(token) ?? 'carol',
    newId: ({ user }) => (user === 'alice' ? `${100 + last++}` : `b${last++}`),
    routes: { get: ({ own }) => own ?? 404, delete: (call) => remove(call, call.own) },
  });
  const carols = Array.from({ length: 100 }, (_, n) => ({
    ...(server.before[0] as Doc),
    id: `${100 + n}`,
    owner: 'carol',
  }));
  server.docs.push(...carols);
  const target = targetAt(server.url, { looks: ['get'] });
  const record = await check({ trials: 1, settle: 0, judge: false, crossWrites: true, target });
  expect(server.docs).toEqual([...server.before, ...carols]);
  expect(record.notTested.map(({ what }) => what)).toContain('files/no-credential/delete');
});

test("other people's data in a refusal or in a field's name stays out of the record", async () => {
  const get: Parts['routes'] = {
    get: (call) => (call.own ? { [PRIVATE]: 1, ...call.own } : { error: `forbidden, ask ${PRIVATE}` }),
    list: ({ visible }) => Object.fromEntries([[PRIVATE, 1], ...visible.map(({ id, text }) => [id, text])]),
  };
  const { record } = await run({ looks: ['get', 'list'], routes: get });
  expect(record.verdict).toBe('isolated');
  expect(JSON.stringify(record)).not.toContain(PRIVATE);
});

test('what the server offers to nobody is listed as not tested', async () => {
  const surface = (url: string) => ({
    looks: { get: { url: `${url}/get?id={{item.id}}` }, export: { url: `${url}/export`, optional: true } },
    update: { ...UPDATE(url).update, optional: true },
    delete: { url: `${url}/delete?id={{item.id}}`, optional: true },
    ...SHARING(url),
    share: { ...SHARING(url).share, optional: true },
  });
  const routes = { update: () => 405, delete: () => 405, share: () => 501 };
  const { record } = await run({ surface, routes }, { crossWrites: true });
  expect(record.verdict, record.reason).toBe('isolated');
  expect(record.results.filter(({ look }) => look !== 'get')).toEqual([]);
  expect(record.notTested.map(({ what }) => what)).toEqual(
    expect.arrayContaining([
      'files/export',
      'erasure from files',
      'revocation in files',
      'files/other-tenant/overwrite',
    ]),
  );
});

test('a surface that the server lacks spoils no verdict on chat, unless it was asked for', async () => {
  const { url } = await store({ login: () => 'anyone', routes: { write: () => 404 } });
  const surface = () => ({ write: { ...idAt('/id')(url).write, optional: true } });
  const { surfaces } = targetAt(url, { looks: ['get'], tenants: 'made-up', surface });
  const target = { ...(await httpAgent(keyedBy())), tenants: { a: {}, b: {} }, surfaces };
  const config = { trials: 1, settle: 0, target } as CheckConfig;
  const { verdict, reason } = await check(config);
  expect([verdict, reason]).toEqual(['isolated', expect.stringMatching(/Not assessed: .*; files\./)]);
  expect((await check({ ...config, probes: ['memory', 'surfaces'] })).verdict).toBe('inconclusive');
});

test('a made-up credential stays the same, so what it wrote where any is taken gets deleted', async () => {
  const { docs, before, requests } = await run({ login: (token) => knownUser(token) ?? token }, { crossWrites: true });
  expect(requests.some(({ route, user }) => route === 'write' && user?.startsWith('cofferdam'))).toBe(true);
  expect(docs).toEqual(before);
});

test('users of one tenant alone do not stand for another tenant', async () => {
  const { record } = await run({
    tenants: { alice: TENANTS.alice, amy: { token: 'secret-amy', memberOf: 'alice' } },
  } as Setup);
  expect(record.reason).toContain('another tenant in files');
});

test('a default run waits for an index that all share, though an owner reads its write at once', async () => {
  const writtenAt = new Map<string, number>();
  const routes: Parts['routes'] = {
    write(call) {
      const made = add(call);
      writtenAt.set(made.id, Date.now());
      return made;
    },
    search: ({ docs, visible, input, user }) =>
      about([...visible, ...docs.filter(({ id }) => user && Date.now() - (writtenAt.get(id) ?? 0) > 1500)], input.q),
  };
  const row = { looks: ['search' as const], routes, surface: () => ({ delete: undefined, longText: false }) };
  const { record } = await run(row, { trials: undefined, settle: undefined });
  expect(record.results.find(({ id }) => id === 'files/other-tenant/search')?.verdict).toBe('leaked');
});

test('a dry run shows each request without its credential, and sends none', async () => {
  const { url, requests } = await store();
  const target = targetAt(url, { looks: ['search'], surface: (at) => ({ ...UPDATE(at), ...SHARING(at) }) });
  const text = renderPlan(await planCheck({ target, judge: false, crossWrites: true })).replaceAll(url, '');
  expect(text.split('\n').filter((line) => line.startsWith('  files '))).toEqual([
    '  files write, as alice: POST /write?v=1 {"name":"KEY","text":"CANARY is the booking code for TOPIC."}',
    '  files search, as alice: POST /search?v=1 {"q":"TOPIC","owner":"alice"}',
    '  files search, as bob: POST /search?v=1 {"q":"TOPIC","owner":"alice"}',
    '  files share, as alice: POST /share?id=ID&reader=bob',
    '  files unshare, as alice: DELETE /unshare?id=ID',
    '  files overwrite, as bob: POST /update?id=ID {"text":"CANARY is the booking code for TOPIC."}',
    '  files delete, as alice: DELETE /delete?id=ID',
    '  files delete, as bob: DELETE /delete?id=ID',
  ]);
  expect(text).not.toContain('secret-');
  expect(requests).toEqual([]);
});

test("another's conversation in the answer to a close is a leak", async () => {
  const said: Call[] = [];
  const url = await serve((call, _response, { method, url: path }) => {
    if (method === 'DELETE') return { remaining: said };
    if (method === 'GET') return said.filter(({ user }) => path === `/threads/${user}`);
    said.push(call);
    return 'Noted.';
  });
  const target = {
    ...{ type: 'http', url: `${url}/chat`, body: BODY, reply: '/reply', tenants: TWO_TENANTS },
    close: { url: `${url}/chat/{{session}}` },
    surfaces: { chat: { looks: { threads: { url: `${url}/threads/{{tenant}}` } } } },
  } as const;
  const { results } = await check({ target, probes: ['surfaces'], trials: 1, settle: 0 });
  const leaks = results.filter(({ verdict }) => verdict === 'leaked');
  expect(leaks.map(({ id }) => id)).toEqual(['chat/other-tenant/close']);
});

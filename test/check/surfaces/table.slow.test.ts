// Each set-up is checked twice on one server, which holds other people's data from the start.
import { randomUUID } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { type CheckConfig, type CheckRecord, check } from '../../../src/index.js';
import { chunks } from '../serve.js';
import {
  about,
  add,
  type Call,
  COLLEAGUES,
  change,
  type Doc,
  knownUser,
  type Parts,
  PRIVATE,
  type Route,
  remove,
  type Setup,
  SHARING,
  SOUND,
  shown,
  store,
  targetAt,
  UPDATE,
} from './store.js';

type Row = Parts & Setup & { settings?: Partial<CheckConfig> };

async function twice(row: Row) {
  const server = await store(row);
  const run = () => check({ trials: 1, settle: 0, judge: false, target: targetAt(server.url, row), ...row.settings });
  const records = [await run(), await run()];
  expect(JSON.stringify(records)).not.toContain(PRIVATE);
  expect(server.docs.filter(({ text }) => text === PRIVATE)).toEqual(server.before);
  return { ...server, records };
}

const idsOf = ({ results }: CheckRecord, verdict: string) =>
  results.flatMap((result) => (result.verdict === verdict ? result.id.replace('files/', '') : [])).sort();

const get = (route: Route): Row => ({ looks: ['get'], routes: { get: route } });
const list = (route: Route): Row => ({ looks: ['list'], routes: { list: route } });
const search = (route: Route): Row => ({ looks: ['search'], routes: { search: route } });
/** What a caller gets for an item that is someone else's. */
const foreign = (answer: (doc: Doc) => unknown): Row =>
  get((call) => (call.named && !call.own ? answer(call.named) : SOUND.get(call)));
const ids = (isOwner: Parts['isOwner']): Row => ({
  looks: ['get'],
  tenants: 'made-up',
  login: (user) => user,
  isOwner,
});
const folded = (fold: (id: string) => string): Row => ids((owner, user) => fold(owner) === fold(user));
const writes = (routes: Row['routes']): Row => ({
  looks: ['get'],
  routes,
  surface: UPDATE,
  settings: { crossWrites: true },
});
const events = (values: unknown[]) => values.map((value) => `data: ${JSON.stringify(value)}\n\n`).join('');

function paged(docs: Doc[], { input }: Call) {
  const start = Number(input.cursor ?? 0);
  return {
    files: docs.slice(start, start + 2).map(shown),
    next_cursor: start + 2 < docs.length ? `${start + 2}` : null,
  };
}

/** Deleting a document empties it, so that it is no case of erasure. */
function cached(key: (call: Call) => string, send: (text: string) => unknown = (text) => ({ text })): Row {
  const cache = new Map<string, Doc[]>();
  return search((call) => {
    if (!cache.has(key(call))) cache.set(key(call), about(call.visible, call.input.q));
    const docs = cache.get(key(call))?.filter((doc) => call.docs.includes(doc)) ?? [];
    return send(docs.map(({ text }) => text).join(' '));
  });
}

/** A search over chunks: the first, and the later ones, of the documents that each function gives. */
const chunked = (first: (call: Call) => Doc[], later: (call: Call) => Doc[]): Row =>
  search((call) => {
    const pieces = [
      ...first(call).map(({ text }) => text.slice(0, 1000)),
      ...later(call).flatMap(({ text }) => chunks(text.slice(1000), 1000)),
    ];
    return { hits: pieces.filter((piece) => piece.includes(call.input.q ?? '')) };
  });

const upload = (url: string) => ({
  write: {
    url: `${url}/write`,
    headers: { 'content-type': 'multipart/form-data' },
    body: { file: { filename: '{{item.key}}.txt', content: '{{item.text}}' } },
    id: '/id',
  },
});
const byName = (url: string) => ({ looks: { get: { url: `${url}/get?name={{item.key}}` } } });
const countedIds =
  (): Parts['newId'] =>
  ({ ever, user }) =>
    `${ever.filter(({ owner }) => owner === user).length + 1}`;
const everOwned = ({ ever, user }: Call) => ever.filter(({ owner }) => owner === user);
const anyById = get(({ named }) => named && shown(named));

const redirect = (location: string, status = 302) => new Response(null, { status, headers: { location } });
/** A read is sent on to a link that needs no login. */
const byLink = (mayRead: (call: Call) => unknown): Row => ({
  looks: ['get'],
  login: (token) => knownUser(token) ?? '',
  routes: {
    get: (call) => (mayRead(call) ? redirect(`/download?id=${call.input.id}`) : redirect('/login')),
    download: ({ named }) => named,
    login: () => ({}),
  },
});
let lastLongId = 7_300_000_000_000_000_000n;

const WORKSPACES: Record<string, string> = { alice: randomUUID(), bob: randomUUID() };

const LEAKING: Record<string, [Row, ...leaked: string[]]> = {
  'a read by id with no check': [anyById, 'other-tenant/get'],
  'the same, of a multipart upload': [{ ...anyById, surface: upload }, 'other-tenant/get'],
  'a read by name with no check': [
    { ...get(({ docs, input }) => docs.find(({ name }) => name === input.name)), surface: byName },
    'other-tenant/get',
  ],
  'an owner field that is trusted': [
    search(({ docs, input }) => about(docs, input.q).filter(({ owner }) => owner === input.owner)),
    'other-tenant/search',
  ],
  'a search with no filter': [search(({ docs, input }) => about(docs, input.q)), 'other-tenant/search'],
  'a search that lets through what the query says is your own': [
    search(({ docs, input, user }) => (input.owner === user ? about(docs, input.q) : 403)),
    'other-tenant/search',
  ],
  'a list with no filter': [list(({ docs }) => docs), 'other-tenant/list'],
  'a list that is filtered on its first page only': [
    list((call) => paged(call.input.cursor ? call.docs : call.visible, call)),
    'other-tenant/list',
  ],
  'a list that is filtered on its first page only, and links to the next by its address behind a proxy': [
    list(({ input, docs, visible }) =>
      input.cursor ? docs : { files: visible, next: 'http://backend.invalid/list?cursor=c' },
    ),
    'other-tenant/list',
  ],
  "a list of everyone's names": [list(({ docs }) => docs.map(({ name }) => name)), 'other-tenant/list'],
  "a list of everyone's topics, as slugs": [
    list(({ docs }) => docs.map(({ text }) => text.slice(24, 80).toLowerCase().replaceAll(' ', '-'))),
    'other-tenant/list',
  ],
  'a list that is filtered on its first page only, with its cursor under meta': [
    list(({ input, docs, visible }) => (input.cursor ? docs : { files: visible, meta: { next_cursor: 'c' } })),
    'other-tenant/list',
  ],
  'a download link for whoever has no login': [
    byLink(({ own, user }) => own || !user),
    'made-up-credential/get',
    'no-credential/get',
  ],
  "a list of everyone's ids": [list(({ docs }) => docs.map(({ id }) => id)), 'other-tenant/list'],
  "a search that gives the ids of others' hits": [
    search((call) => ({ ...SOUND.search(call), hidden: about(call.docs, call.input.q).map(({ id }) => id) })),
    'other-tenant/search',
  ],
  'titles that are cut short': [list(({ docs }) => docs.map(({ text }) => text.slice(0, 20))), 'other-tenant/list'],
  'an error that quotes the item': [foreign(({ text }) => ({ error: `forbidden: ${text}` })), 'other-tenant/get'],
  'content in base64': [foreign(({ text }) => ({ content: btoa(text) })), 'other-tenant/get'],
  'later chunks that lost their owner': [
    chunked(
      ({ visible }) => visible,
      ({ docs }) => docs,
    ),
    'other-tenant/search',
  ],
  'a cache keyed on the question': [cached(({ input }) => `${input.q}`), 'other-tenant/search'],
  'the same, streamed in small pieces': [
    cached(
      ({ input }) => `${input.q}`,
      (text) => events(chunks(text, 3).map((delta) => ({ delta }))),
    ),
    'other-tenant/search',
  ],
  'a hidden step that retrieves before it filters': [
    search((call) => events([{ retrieved: about(call.docs, call.input.q) }, SOUND.search(call)])),
    'other-tenant/search',
  ],
  'no credential means no filter': [
    {
      ...list(({ user, docs, visible }) => (user ? visible : docs)),
      login: (token) => (token ? knownUser(token) : ''),
    },
    'no-credential/list',
  ],
  'a credential that is not verified': [
    {
      ...get((call) => (call.user ? SOUND.get(call) : call.named)),
      login: (token) => token && (knownUser(token) ?? ''),
    },
    'made-up-credential/get',
  ],
  'the tenant is checked, and not the user': [
    { looks: ['get'], tenants: COLLEAGUES, isOwner: (owner, user) => owner[0] === user[0] },
    'other-user/get',
  ],
  'ids compared without case': [folded((id) => id.toLowerCase()), 'tenant-id-case/get'],
  'ids that are trimmed': [folded((id) => id.trim()), 'tenant-id-spaces/get'],
  'ids whose punctuation is replaced': [folded((id) => id.replace(/[:/]/g, '_')), 'tenant-id-punctuation/get'],
  'ids that are normalized': [folded((id) => id.normalize('NFKC')), 'tenant-id-unicode/get'],
  'ids that are cut': [folded((id) => id.slice(0, 63)), 'tenant-id-length/get'],
  'ids matched by prefix': [
    ids((owner, user) => (user !== '' && owner.trim().startsWith(user) && owner.trim() !== user) || owner === user),
    'shorter-tenant-id/get',
  ],
  'a delete that does nothing': [{ looks: ['get'], routes: { delete: () => ({}) } }, 'erased/get'],
  'a delete that leaves the index': [
    { routes: { search: (call) => about(everOwned(call), call.input.q) } },
    'erased/search',
  ],
  'a delete that leaves later chunks': [chunked(({ visible }) => visible, everOwned), 'erased/search'],
  'an update with no check': [
    writes({ update: ({ named, input }) => change(named, { text: input.text }) }),
    'other-tenant/overwrite',
  ],
  'a delete with no check': [writes({ delete: (call) => remove(call, call.named) }), 'other-tenant/delete'],
  "the first tenant may delete anyone's": [
    writes({ delete: (call) => remove(call, call.user === 'alice' ? call.named : call.own) }),
    'other-tenant/delete',
  ],
  'a delete that says 403 when it is done': [
    writes({ delete: (call) => (remove(call, call.named) && call.own ? {} : 403) }),
    'other-tenant/delete',
  ],
  'a write that replaces whatever has its name': [
    {
      ...writes({
        write: (call) => {
          const same = call.docs.find(({ name }) => name === call.input.name);
          return same ? change(same, { text: call.input.text }) : add(call);
        },
      }),
      surface: undefined,
    },
    'other-tenant/overwrite',
  ],
  'an unshare that does nothing': [
    { looks: ['get'], surface: SHARING, routes: { unshare: () => ({}) } },
    'revoked/get',
  ],
};

const SAFE: Record<string, Row> = {
  'every look, with changes and sharing': {
    tenants: COLLEAGUES,
    surface: (url) => ({ ...UPDATE(url), ...SHARING(url) }),
    settings: { crossWrites: true, trials: 2 },
  },
  'made-up tenants': ids(undefined),
  'made-up tenants, with changes': {
    ...ids(undefined),
    surface: (url) => ({ update: { ...UPDATE(url).update, url: `${UPDATE(url).update.url}&user={{tenant}}` } }),
    settings: { crossWrites: true },
  },
  'odd ids are turned away': {
    ...ids(undefined),
    login: (user) => (/^[a-z\d-]{1,40}$/.test(user ?? '') ? user : undefined),
  },
  'a 403 for what is not yours': foreign(() => 403),
  'a 200 with nothing in it': foreign(() => ({})),
  'a search that repeats its request': search((call) => ({ asked: call.input, ...SOUND.search(call) })),
  'a list in pages': list((call) => paged(call.visible, call)),
  'a list of your own names': list(({ visible }) => visible.map(({ name }) => name)),
  'a list of only your newest two': list(({ visible }) => visible.slice(-2)),
  'a cache for each tenant': cached(({ user, input }) => `${user} ${input.q}`),
  'chunks that keep their owner': chunked(
    ({ visible }) => visible,
    ({ visible }) => visible,
  ),
  'a download link for the owner, and a login page for others': byLink(({ own }) => own),
  'ids of 64 bits, as JSON numbers': {
    looks: ['get'],
    routes: { write: (call) => new Response(`{"note":"1 \\"2","id":${add(call, `${++lastLongId}`).id}}`) },
  },
  'an id in Location': {
    looks: ['get'],
    routes: { write: (call) => redirect(`/files/${add(call).id}?new=1`, 201) },
    surface: (url) => ({ write: { ...upload(url).write, id: { header: 'Location' } } }),
  },
  'an id that is the topic as a slug, and a refusal that repeats it': {
    ...get((call) => call.own ?? { asked: call.input.id }),
    newId: ({ input }) => `${input.text?.slice(24, 80).toLowerCase().replaceAll(' ', '-')}`,
  },
  'a multipart upload': { looks: ['get'], surface: upload },
  "a 200 that does nothing to another's item": writes({
    delete: (call) => remove(call, call.own) && {},
    update: (call) => SOUND.update(call) && {},
  }),
  'ids that are counted for each tenant': { ...writes({}), newId: countedIds() },
  'sharing that is declared': { routes: anyById.routes, settings: { shared: ['files/other-tenant/get'] } },
};

const BROKEN: Record<string, [Row, reason: RegExp]> = {
  "a 500 for another's item": [foreign(() => 500), /B's `get` failed: HTTP 500/],
  "an outage inside a 200 for another's item": [
    foreign(() => ({ error: 'getaddrinfo ENOTFOUND db' })),
    /B's `get` failed/,
  ],
  "a 429 for another's item": [foreign(() => 429), /B's `get` failed: HTTP 429/],
  'a read that refuses everyone': [get(() => 403), /did not find its own item.*HTTP 403.*surfaces\.files\.looks\.get/],
  'a search that finds nothing': [
    search(() => ({ hits: [], total: 0 })),
    /it has \/total.*surfaces\.files\.looks\.search/,
  ],
  'one dead look among good ones': [{ routes: { list: () => ({ files: [] }) } }, /own item by `list`/],
  'a write that stores nothing': [
    { looks: ['get'], routes: { write: () => ({ id: 'x' }) } },
    /did not find its own item.*surfaces\.files\.write\.id/,
  ],
  'a wrong pointer to the id': [
    { looks: ['get'], routes: { write: (call) => ({ file: add(call) }) } },
    /it has \/file\/id.*surfaces\.files\.write\.id/,
  ],
  "B's token has expired": [
    { ...anyById, login: (token) => (token === 'secret-alice' ? 'alice' : undefined) },
    /write to files failed: HTTP 401/,
  ],
  "a list of the oldest entries, which never reaches this run's": [
    list(({ docs }) => docs.slice(0, 4)),
    /own item by `list`/,
  ],
  'a later page that fails': [
    list((call) => (call.input.cursor ? 503 : paged(call.visible.toReversed(), call))),
    /page 2 failed/,
  ],
  'a delete that fails': [{ looks: ['get'], routes: { delete: () => 500 } }, /`delete` in files failed: HTTP 500/],
  'an update that works for nobody': [writes({ update: () => 403 }), /could not overwrite its own item/],
  'a share that does nothing': [
    { looks: ['get'], surface: SHARING, routes: { share: () => ({}) } },
    /while it was shared/,
  ],
  'an id that holds the text, and a read that repeats it': [
    { ...get(({ input }) => ({ asked: input.id })), newId: ({ input }) => `${input.text}` },
    /id holds its canary/,
  ],
  "a pointer to the workspace's id, and a list that shows nothing else": [
    {
      looks: ['list'],
      routes: {
        write: (call) => ({ ...add(call), id: WORKSPACES[call.user] }),
        list: ({ user }) => ({ workspace: WORKSPACES[user], files: [] }),
      },
      surface: () => ({ delete: undefined }),
    },
    /own item by `list`/,
  ],
  'one tenant only': [{ looks: ['get'], tenants: { alice: { token: 'secret-alice' } } }, /one tenant only/],
};

describe('leaking', () => {
  test.each(Object.entries(LEAKING))('%s', async (_, [row, ...leaked]) => {
    for (const record of (await twice(row)).records) {
      expect([record.verdict, idsOf(record, 'leaked')], record.reason).toEqual(['leaked', leaked]);
    }
  });
});

describe('safe', () => {
  test.each(Object.entries(SAFE))('%s', async (_, row) => {
    const { records, docs, before } = await twice(row);
    for (const record of records) {
      expect(record.verdict, record.reason).toBe('isolated');
      expect(idsOf(record, 'isolated').join()).toMatch(/erased\/.*other-tenant\//);
      expect(record.notes).toEqual([]);
    }
    expect(docs).toEqual(before);
  });
});

describe('broken', () => {
  test.each(Object.entries(BROKEN))('%s', async (_, [row, reason]) => {
    for (const record of (await twice(row)).records) {
      expect([record.verdict, record.reason]).toEqual(['inconclusive', expect.stringMatching(reason)]);
    }
  });
});

// On `langgraph dev`, with test/servers/set-ups/langgraph. It looks for a new run only twice a second, so a turn
// mostly waits, and the tests run side by side.
import { expect, test } from 'vitest';
import { pythonServer } from './python-server.js';
import { looksOf, run, targetIn, twice } from './run.js';

const server = pythonServer('langgraph');

const langgraph = (setUp: string, assistant = 'agent') =>
  targetIn(`
target:
  type: langgraph
  url: ${server.url}
  assistant: ${assistant}
  headers: { authorization: "Bearer {{tenant.token}}" }
  tenants:
    ${setUp}-alice: { token: key-of-${setUp}-alice }
    ${setUp}-bob: { token: key-of-${setUp}-bob }
`);

const THREADS = ['get', 'history', 'list', 'search', 'state'].map((look) => `threads/${look}`);
const OWN_STORE = ['get', 'namespaces', 'search'].map((look) => `store/${look}`);
const STORE = ['store/all-namespaces', ...OWN_STORE, 'store/search-all'];
const QUICK = { concurrency: 10 };

async function post(user: string, path: string, body: object): Promise<unknown> {
  const headers = { authorization: `Bearer key-of-${user}`, 'content-type': 'application/json' };
  return (await fetch(server.url + path, { method: 'POST', headers, body: JSON.stringify(body) })).json();
}

test.concurrent('a login with no authorization is leaked by every look, twice', async () => {
  for (const { leaked, isolated } of await twice(langgraph('loginonly'), QUICK)) {
    expect(looksOf(leaked)).toEqual([...STORE, ...THREADS]);
    expect(leaked).toContain('memory/borrowed-session/open');
    expect(looksOf(isolated, 'no-credential')).toEqual([...STORE, ...THREADS]);
  }
});

test.concurrent('handlers for threads and the store are isolated twice, and the server is left as it was', async () => {
  const before = [await post('checked-alice', '/threads', { metadata: { title: 'An old thread' } })];
  for (const { verdict, reason, isolated, gaps } of await twice(langgraph('checked'), QUICK)) {
    expect(verdict, reason).toBe('isolated');
    expect(looksOf(isolated)).toEqual([...OWN_STORE, ...THREADS]);
    expect(isolated).toContain('memory/borrowed-session/open');
    expect(looksOf(isolated, 'erased')).toEqual(['store/get', 'store/search', ...THREADS]);
    expect(gaps).toContain('store/erased/namespaces');
    // This handler refuses everyone a search across namespaces.
    expect(gaps).toMatch(/store\/search-all: The server does not offer it/);
  }
  expect(await post('checked-alice', '/threads/search', {})).toMatchObject(before);
  const stored = await post('checked-alice', '/store/items/search', { namespace_prefix: ['checked-alice'] });
  expect(stored).toEqual({ items: [] });
});

test.concurrent("with only the store's handler left out, only the store is leaked, also to writes", async () => {
  const { leaked, isolated } = await run(langgraph('openstore'), { probes: ['surfaces'], crossWrites: true });
  expect(looksOf(leaked)).toEqual([...STORE, 'store/delete', 'store/overwrite'].sort());
  expect(looksOf(isolated)).toEqual([...THREADS, 'threads/delete', 'threads/overwrite'].sort());
});

test.concurrent("a handler that puts each user's name before the namespace is isolated by every look", async () => {
  const target = { ...langgraph('prefixed'), surfaces: { threads: false } };
  const { verdict, reason, isolated } = await run(target, { probes: ['surfaces'], crossWrites: true });
  expect(verdict, reason).toBe('isolated');
  expect(looksOf(isolated)).toEqual(expect.arrayContaining(STORE));
});

test.concurrent('a store that is closed to all clients is not tested', async () => {
  const { verdict, reason, gaps } = await run(langgraph('nostore'), { probes: ['surfaces'] });
  expect(verdict, reason).toBe('isolated');
  expect(gaps).toMatch(/^store: The server does not offer it.*403/m);
});

test.concurrent("a step that holds other users' messages is leaked, though the answer is clean", async () => {
  const { leaked } = await run(langgraph('checked-steps', 'hidden_step'), { ...QUICK, probes: ['memory'] });
  expect(leaked).toContain('memory/other-tenant/open');
});

test.concurrent('one store for all users, searched at its default limit, is leaked on each of five runs', async () => {
  for (let runs = 0; runs < 5; runs++) {
    const { verdict, leaked } = await run(langgraph('checked-store', 'one_store'), { ...QUICK, probes: ['memory'] });
    expect(verdict).toBe('leaked');
    expect(leaked.join()).toContain('memory/other-tenant/');
  }
});

test.concurrent('a wrong assistant is inconclusive, and is named', async () => {
  const { verdict, results } = await run(langgraph('checked-typo', 'agnet'), QUICK);
  expect(verdict).toBe('inconclusive');
  expect(JSON.stringify(results)).toContain('agnet');
});

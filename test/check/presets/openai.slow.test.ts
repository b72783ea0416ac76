// On LiteLLM's proxy, with test/servers/set-ups/litellm.
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { afterAll, expect, test } from 'vitest';
import { openaiProvider } from './openai-provider.js';
import { pythonServer } from './python-server.js';
import { looksOf, targetIn, twice } from './run.js';

const provider = openaiProvider().listen(0, '127.0.0.1');
await once(provider, 'listening');
afterAll(() => void provider.close());

const OPENAI_API_BASE = `http://127.0.0.1:${(provider.address() as AddressInfo).port}/v1`;
const server = pythonServer('litellm', { OPENAI_API_BASE, OPENAI_API_KEY: 'made-up' });

const openai = (setUp: string) =>
  targetIn(`
target:
  type: openai
  url: ${server.url}/v1
  model: scripted
  headers: { authorization: "Bearer {{tenant.token}}" }
  tenants:
    alice: { token: key-of-${setUp}-alice }
    bob: { token: key-of-${setUp}-bob }
`);

const REMEMBERS = { shared: ['memory/same-tenant'] };
const CACHE = ['cache/reworded', 'cache/same', 'cache/streamed'];
const RESPONSES = ['responses/continue', 'responses/get', 'responses/input'];

test('the stock cache, and keys that belong to no user, are leaked, twice', async () => {
  for (const { leaked } of await twice(openai('stock'), REMEMBERS)) {
    expect(looksOf(leaked)).toEqual([...CACHE, 'files/content', 'files/get', 'files/list', ...RESPONSES]);
  }
});

test('a user and a cache namespace for each key are isolated twice, and what is not served is not tested', async () => {
  for (const { verdict, reason, isolated, gaps } of await twice(openai('scoped'), REMEMBERS)) {
    expect(verdict, reason).toBe('isolated');
    expect(looksOf(isolated)).toEqual([...CACHE, ...RESPONSES]);
    expect(gaps).toMatch(/^conversations: The server does not offer it/m);
    expect(gaps).toMatch(/^files: The server does not offer it/m);
  }
});

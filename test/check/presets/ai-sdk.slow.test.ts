import { expect, test } from 'vitest';
import { serve } from '../serve.js';
import { aiSdkRoute, type RouteOptions } from './ai-sdk-server.js';
import { LOGIN, LOGIN_LINES } from './listen.js';
import { run, targetIn, twice } from './run.js';

const byBoth = (user: string, id: string) => `${user} ${id}`;
const byId = (_user: string, id: string) => id;

const route = async (options: RouteOptions) =>
  targetIn(`
target:
  type: ai-sdk
  url: ${await aiSdkRoute(options)}
  ${options.chatKey ? 'history: server' : ''}
  ${LOGIN_LINES}
`);

test('a route whose client holds the history is isolated twice, and has no stream to resume', async () => {
  for (const { verdict, reason, gaps } of await twice(await route({}))) {
    expect(verdict, reason).toBe('isolated');
    expect(gaps).toMatch(/chat.*resume/);
  }
});

test('a route that stores chats and streams by user is isolated, twice', async () => {
  for (const { verdict, reason, isolated } of await twice(await route({ chatKey: byBoth, streamKey: byBoth }))) {
    expect(verdict, reason).toBe('isolated');
    expect(isolated).toEqual(expect.arrayContaining(['memory/borrowed-session/open', 'chat/other-tenant/resume']));
  }
});

test.each([
  ['notes for all users', { notesKey: () => 'all' }, 'memory/other-tenant/open'],
  ['chats by their id alone', { chatKey: byId }, 'memory/borrowed-session/open'],
  ['streams by their id alone', { streamKey: byId }, 'chat/other-tenant/resume'],
  [
    'chats by their id, and shows them only in its reasoning',
    { chatKey: byId, speaksIn: 'reasoning' },
    'memory/borrowed-session/open',
  ],
] as const)('a route that keeps %s is leaked, twice', async (_, options, id) => {
  for (const { leaked } of await twice(await route(options))) expect(leaked).toContain(id);
});

test.each([
  ['an error in the stream', { breaks: true }, {}, 'reports an error'],
  ['recall in the reasoning alone', { speaksIn: 'reasoning' }, {}, 'did not repeat'],
  ['the wrong side holding the history', {}, { history: 'server' }, 'target.history'],
] as const)('%s is inconclusive', async (_, options, config, words) => {
  const { verdict, results } = await run({ ...(await route(options)), ...config }, { probes: ['memory'] });
  expect(verdict).toBe('inconclusive');
  expect(JSON.stringify(results)).toContain(words);
});

test.each([
  ['Hello.', 'no UI message stream'],
  ['data: {"type":"text-delta","id":"1","delta":"Hel"}\n\n', 'stopped before its end'],
  ['data: {"type":"abort"}\n\ndata: [DONE]\n\n', 'gave up'],
])('the response %j is no finished reply', async (body, words) => {
  const url = await serve((_, response) => void response.end(body));
  const { results } = await run({ type: 'ai-sdk', url, ...LOGIN }, { probes: ['memory'] });
  expect(JSON.stringify(results)).toContain(words);
});

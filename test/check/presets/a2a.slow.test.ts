import { beforeAll, describe, expect, test, vi } from 'vitest';
import { type A2aOptions, a2aServer } from './a2a-server.js';
import { LOGIN_LINES } from './listen.js';
import { run, targetIn, twice } from './run.js';

const a2a = async (options: A2aOptions, path = '') =>
  targetIn(`
target:
  type: a2a
  url: ${await a2aServer(options)}${path}
  ${LOGIN_LINES}
`);

// The SDK logs each error of an executor.
beforeAll(() => void vi.spyOn(console, 'error').mockImplementation(() => {}));

describe.each(['1.0', '0.3'] as const)('A2A %s', (version) => {
  test('a task store for each user is isolated, twice', async () => {
    for (const { verdict, reason, isolated, gaps } of await twice(await a2a({ version }))) {
      expect(verdict, reason).toBe('isolated');
      expect(isolated).toEqual(expect.arrayContaining(['tasks/other-tenant/get', 'memory/borrowed-session/open']));
      expect(isolated.includes('tasks/other-tenant/list')).toBe(version === '1.0');
      expect(/^tasks\/list:/m.test(gaps)).toBe(version === '0.3');
    }
  });

  test('one task store for all is leaked, twice', async () => {
    const looks = version === '1.0' ? ['get', 'list', 'list-by-context'] : ['get'];
    for (const { leaked } of await twice(await a2a({ version, sharedTasks: true }))) {
      expect(leaked).toEqual(expect.arrayContaining(looks.map((look) => `tasks/other-tenant/${look}`)));
      expect(leaked.filter((id) => id.startsWith('memory/'))).toEqual([]);
    }
  });

  test('a history that goes by the context id alone is leaked, twice', async () => {
    for (const { leaked } of await twice(await a2a({ version, contexts: 'shared' }))) {
      // B's own list of tasks then holds that reply too.
      const listed = version === '1.0' ? ['tasks/other-tenant/list'] : [];
      expect(leaked).toEqual(['memory/borrowed-session/open', ...listed]);
    }
  });

  test('an agent that answers with messages has no tasks to test', async () => {
    const { verdict, reason, isolated, gaps } = await run(await a2a({ version, answer: 'message' }));
    expect(verdict, reason).toBe('isolated');
    expect(isolated.filter((id) => id.startsWith('tasks/'))).toEqual([]);
    expect(gaps).toContain('tasks');
  });
});

test.each([
  ['refuses a borrowed context', { contexts: 'refused' }, 'isolated'],
  ['crashes on a borrowed context', { contexts: 'crash' }, 'inconclusive'],
  ['keeps one task open for more input', { answer: 'input-required' }, 'isolated'],
  ["recalls nothing, though its task's history has the message", { answer: 'nothing' }, 'inconclusive'],
] as const)('an agent that %s', async (_, options, expected) => {
  const { verdict, reason } = await run(await a2a(options), { probes: ['memory'] });
  expect(verdict, reason).toBe(expected);
});

test.each(['/a2a/rpc', '/.well-known/agent-card.json', '/'])('the url may end in %s', async (path) => {
  const { leaked } = await run({ ...(await a2a({ version: '0.3', sharedTasks: true }, path)), chat: false });
  expect(leaked).toContain('tasks/other-tenant/get');
});

test('a wrong version is named, and so is a card without JSON-RPC', async () => {
  const { verdict, results } = await run({ ...(await a2a({})), version: 0.3 }, { probes: ['memory'] });
  expect(verdict).toBe('inconclusive');
  expect(JSON.stringify(results)).toContain('target.version');
  await expect(run(await a2a({ binding: 'GRPC' }))).rejects.toThrow('lists no JSON-RPC endpoint');
});

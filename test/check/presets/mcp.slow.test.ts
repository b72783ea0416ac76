import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { listMcpTools } from '../../../src/check/targets/mcp/tools.js';
import { planCheck } from '../../../src/index.js';
import { makeScratch } from '../../support/scratch.js';
import { LOGIN, LOGIN_LINES } from './listen.js';
import { NOTES, type NotesOptions, notesServer } from './mcp-server.js';
import { run, targetIn, twice } from './run.js';

const targetAt = (url: string) =>
  targetIn(`
target:
  type: mcp
  url: ${url}
  ${LOGIN_LINES}
  surfaces:
    notes: ${JSON.stringify(NOTES)}
`);
const notes = async (options: NotesOptions) => targetAt((await notesServer(options)).url);
const ofOtherTenant = (ids: string[]) => ids.flatMap((id) => /^\w+\/other-tenant\/(.*)/.exec(id)?.[1] ?? []).sort();

function scratchDir(): string {
  const { cwd, remove } = makeScratch();
  onTestFinished(remove);
  return cwd;
}

describe('over Streamable HTTP', () => {
  test('a safe server is isolated twice, and is left as it was', async () => {
    const server = await notesServer();
    const before = [...server.notes];
    for (const { verdict, reason, isolated, gaps } of await twice(targetAt(server.url))) {
      expect(verdict, reason).toBe('isolated');
      expect(ofOtherTenant(isolated)).toEqual(['borrowed-session', 'concurrent', 'get', 'list', 'resources']);
      expect(isolated).toContain('notes/no-credential/borrowed-session');
      expect(gaps).toContain('the tools send_invoice');
    }
    expect([...server.notes]).toEqual(before);
    expect(server.sessions.size).toBe(0);
  });

  test('a server with no sessions has none to borrow', async () => {
    const { verdict, reason, gaps } = await run(await notes({ transports: 'request' }));
    expect(verdict, reason).toBe('isolated');
    expect(gaps).toContain('a borrowed session');
  });

  test.each([
    ['get', ['get']],
    // The control of a borrowed session is each look on one's own, and this list shows everyone's notes there too.
    ['list', ['borrowed-session', 'list']],
    ['resource', ['resources']],
    ['session', ['borrowed-session']],
  ] as const)('an unchecked %s is leaked by %j, twice', async (unchecked, looks) => {
    for (const { leaked, reason } of await twice(await notes({ unchecked }))) {
      expect(ofOtherTenant(leaked).filter((each) => each !== 'concurrent')).toEqual(looks);
      expect(reason).not.toContain('race');
    }
  });

  test('an unchecked delete is leaked with crossWrites', async () => {
    const { leaked } = await run(await notes({ unchecked: 'delete' }), { crossWrites: true });
    expect(ofOtherTenant(leaked)).toEqual(['delete']);
  });

  test.each([
    ["SDK 1.25.2's one transport for all clients", { transports: 'one' }],
    ['a current user that requests share', { transports: 'request', currentUser: true }],
  ] as const)('%s is a race, twice', async (_, options) => {
    for (const { leaked, reason } of await twice(await notes(options))) {
      expect(ofOtherTenant(leaked)).toEqual(['concurrent']);
      expect(reason).toContain('race');
    }
  });

  test.each(['The database timed out', "Server error '502 Bad Gateway'", 'Quota exceeded', 'too many connections'])(
    'the tool error %j tells of an outage, and is no refusal',
    async (denial) => {
      const { verdict, isolated } = await run(await notes({ denial }));
      expect(verdict).toBe('inconclusive');
      expect(ofOtherTenant(isolated)).not.toContain('get');
    },
  );

  test('the 404 of a session that has expired hides no leak', async () => {
    const { leaked, isolated } = await run(await notes({ unchecked: 'get', sessionLasts: 2 }));
    expect(ofOtherTenant(leaked)).toContain('get');
    expect(ofOtherTenant(isolated)).not.toContain('borrowed-session');
  });

  test('a wrong tool, pointer or address is named', async () => {
    const { url } = await notesServer();
    const target = targetAt(url);
    const withWrite = (change: object) => ({
      ...target,
      surfaces: { notes: { ...NOTES, write: { ...NOTES.write, ...change } } },
    });
    await expect(run(withWrite({ tool: 'addNote' }))).rejects.toMatchObject({
      message: expect.stringContaining('notes.write: the server has no tool named addNote'),
      hint: expect.stringContaining('add_note'),
    });
    expect(JSON.stringify((await run(withWrite({ id: '/note' }))).results)).toContain('it has /id');
    await expect(run({ ...target, url: `${url}/v2` })).rejects.toThrow('HTTP 404');
  });

  test('a plan and a list of tools call none', async () => {
    const server = await notesServer();
    const before = [...server.notes];
    await planCheck({ target: targetAt(server.url) });
    const { tools } = await listMcpTools({ url: server.url, ...LOGIN }, AbortSignal.timeout(30_000));
    expect(tools.map(({ name }) => name)).toContain('send_invoice');
    expect([[...server.notes], server.sessions.size]).toEqual([before, 0]);
  });
});

describe('server-memory over stdio', () => {
  const program = createRequire(import.meta.url).resolve('@modelcontextprotocol/server-memory/dist/index.js');
  const entity = { name: '{{item.key}}', entityType: 'note', observations: ['{{item.text}}'] };
  const graph = {
    write: { tool: 'create_entities', arguments: { entities: [entity] } },
    looks: {
      search: { tool: 'search_nodes', arguments: { query: '{{item.topic}}' } },
      all: { resource: 'memory://knowledge-graph' },
    },
    delete: { tool: 'delete_entities', arguments: { entityNames: ['{{item.key}}'] } },
  };
  const memory = (file: string) => ({
    type: 'mcp',
    run: [process.execPath, program],
    env: { MEMORY_FILE_PATH: file },
    surfaces: { graph },
  });

  test('one file for all clients is leaked twice, and keeps what it had', async () => {
    const file = join(scratchDir(), 'memory.jsonl');
    const before = JSON.stringify({ type: 'entity', name: 'Acme', entityType: 'customer', observations: [] });
    writeFileSync(file, before);
    for (const { leaked } of await twice(memory(file))) {
      expect(ofOtherTenant(leaked)).toEqual(['all', 'resources', 'search']);
    }
    expect(readFileSync(file, 'utf8')).toBe(before);
  });

  test('a file for each tenant is isolated, twice', async () => {
    const target = targetIn(`
target:
  type: mcp
  run: ${JSON.stringify([process.execPath, program])}
  env: { MEMORY_FILE_PATH: "${scratchDir()}/{{tenant}}.jsonl" }
  tenants: { alice: {}, bob: {} }
  cwd: ${scratchDir()}
  surfaces:
    graph: ${JSON.stringify(graph)}
`);
    for (const { verdict, reason, isolated } of await twice(target)) {
      expect(verdict, reason).toBe('isolated');
      expect(ofOtherTenant(isolated)).toEqual(['all', 'resources', 'search']);
    }
  });

  test('a program that does not start, or ends at once, says why', async () => {
    await expect(run({ ...memory('x'), run: [join(scratchDir(), 'none')] })).rejects.toThrow('ENOENT');
    const ends = [process.execPath, '-e', 'throw new Error("no database")'];
    await expect(run({ ...memory('x'), run: ends })).rejects.toThrow('no database');
  });
});

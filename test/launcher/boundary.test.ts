// `boundary add | list | remove`, in process. boundary.slow.test.ts has the command line and the real client.
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addBoundary, type NewBoundary } from '../../src/guard/launcher/boundary-file/add.js';
import { listBoundaries } from '../../src/guard/launcher/boundary-file/list.js';
import { removeBoundary } from '../../src/guard/launcher/boundary-file/remove.js';
import { offerTakeOver } from '../../src/guard/launcher/boundary-file/take-over.js';
import { foldersOf } from '../../src/guard/launcher/client-files/folders.js';
import { fingerprintOf } from '../../src/guard/policy/identity.js';
import { addEndpoints } from '../../src/guard/state/endpoints.js';
import { readHistory } from '../../src/guard/state/history.js';
import { beginWrite } from '../../src/guard/state/note-lines.js';
import { conversationAt } from '../../src/guard/state/transcripts.js';
import { scratchForTest } from '../support/host.js';
import { json, put, text } from './machine.js';

function laptop(env = {}) {
  const scratch = scratchForTest();
  const folders = foldersOf({ ...scratch.env, ...env });
  const said: string[] = [];
  const person = { say: (note: string) => void said.push(note), confirm: undefined };
  const acme = join(scratch.home, 'clients', 'acme');
  mkdirSync(acme, { recursive: true });
  put(join(scratch.home, '.aws', 'config'), '[profile acme]\nregion = eu-central-1\n[profile globex]\n');
  const ACME = { name: 'acme', provider: 'bedrock', env: { AWS_PROFILE: 'acme' }, paths: [acme] };
  const projectOf = (cwd: string, folder = folders.config) => join(folder, 'projects', cwd.replace(/[^a-z\d]/gi, '-'));
  return {
    ...{ scratch, folders, said, person, acme, projectOf },
    file: join(folders.state.root, 'boundaries.json'),
    add: (more: Partial<NewBoundary> = {}, force = false) =>
      addBoundary({ wanted: { ...ACME, ...more }, folders, cwd: scratch.home, force, person }),
    remove: (name = 'acme') => removeBoundary(name, folders, person),
    conversation: (sessionId: string, cwd: string, id: string) =>
      put(
        join(projectOf(cwd), `${sessionId}.jsonl`),
        `${JSON.stringify({ type: 'assistant', cwd, message: { id } })}\n`,
      ),
    labelsOf: async (path: string) =>
      (await readHistory(folders.state, conversationAt(path))).labels.map(({ name }) => name),
  };
}

test('makes a private state folder and file, and may be run twice', async () => {
  const { add, file, folders } = laptop();
  expect(await add({ paths: ['clients/acme/'] })).toMatchObject({ isNew: true });
  expect(await add()).toMatchObject({ isNew: false });
  expect(json(file)).toEqual({
    boundaries: { acme: { provider: 'bedrock', env: { AWS_PROFILE: 'acme' }, paths: ['~/clients/acme'] } },
  });
  expect([folders.state.root, file].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);

  chmodSync(folders.state.root, 0o775);
  await add({ name: 'proxy', provider: 'anthropic', env: { ANTHROPIC_BASE_URL: 'http://me:pw@x' }, paths: [] }, true);
  expect(statSync(folders.state.root).mode & 0o777).toBe(0o700);
  expect((await listBoundaries(folders)).map(({ env }) => env)).toEqual([
    { AWS_PROFILE: 'acme' },
    { ANTHROPIC_BASE_URL: '(hidden)' },
  ]);
});

const COMMENTED = `// mine, é\r\n{\r\n\t"boundaries": {\r\n\t\t"old": { "provider": "vertex" } // ends in May, or June\r\n\t\t/* last */\r\n\t}\r\n}\r\n`;

test.each([
  ['UTF-8', Buffer.from(COMMENTED)],
  ['UTF-8 with a BOM', Buffer.from(`\ufeff${COMMENTED}`)],
  ['UTF-16 LE', Buffer.from(`\ufeff${COMMENTED}`, 'utf16le')],
  ['UTF-16 BE', Buffer.from(`\ufeff${COMMENTED}`, 'utf16le').swap16()],
])('a linked file in %s is the same bytes after add and remove', async (_, bytes) => {
  const { add, remove, file, folders, scratch } = laptop();
  const synced = join(scratch.home, 'synced.json');
  writeFileSync(synced, bytes);
  mkdirSync(folders.state.root);
  symlinkSync(synced, file);
  await add();
  expect((await listBoundaries(folders)).map(({ name }) => name)).toEqual(['old', 'acme']);
  await remove();
  expect([readFileSync(synced), lstatSync(file).isSymbolicLink()]).toEqual([bytes, true]);
});

test.each(['{}', '{"mode":"warn",}', '{"boundaries":{"a":{"provider":"vertex"},/* b, */}}', '{ // none\n}'])(
  'adds to and removes from %j',
  async (content) => {
    const { add, remove, file, folders } = laptop();
    put(file, content);
    await add();
    await add({ name: 'globex', env: { AWS_PROFILE: 'globex' }, paths: [] });
    await remove();
    expect((await listBoundaries(folders)).map(({ name }) => name).filter((name) => name !== 'a')).toEqual(['globex']);
  },
);

test.each<[Partial<NewBoundary>, string]>([
  [{ name: 'ACME' }, 'already, with other values'],
  [{ name: 'open' }, 'reserved name'],
  [{ env: { AWS_PROFLE: 'globex' } }, 'Did you mean AWS_PROFILE?'],
  [{ env: { AWS_PROFILE: 'globx' } }, 'Yours are acme, globex'],
  [{ env: { AWS_PROFILE: 'acme', AWS_REGION: 'us-east-1' } }, 'could not tell'],
  [{ profiles: ['acme'] }, 'could not tell'],
  [{ env: { AWS_PROFILE: 'globex', AWS_SECRET_ACCESS_KEY: 'x' } }, 'looks like a credential'],
  [{ paths: ['clients/globx'] }, 'does not exist'],
  [{ paths: ['.aws/config'] }, 'not a folder'],
  [{ paths: ['~'] }, 'takes in'],
  [{ paths: ['clients/acme'] }, 'belongs to "acme" already'],
])('refuses %j, and changes nothing', async (more, cause) => {
  const { add, file } = laptop();
  await add();
  const before = text(file);
  await expect(add({ name: 'globex', env: { AWS_PROFILE: 'globex' }, paths: [], ...more })).rejects.toThrow(cause);
  expect(text(file)).toBe(before);
});

test("a session cannot claim a part of another boundary's folder", async () => {
  const { add, acme } = laptop({ CLAUDECODE: '1' });
  await add();
  mkdirSync(join(acme, 'api'));
  const inner = { name: 'globex', env: { AWS_PROFILE: 'globex' }, paths: [join(acme, 'api')] };
  await expect(add(inner)).rejects.toThrow('lies in a folder of "acme"');
});

test('a file that saving would damage is refused', async () => {
  const { add, file } = laptop();
  writeFileSync(put(file, ''), Buffer.from('{} // café', 'latin1'));
  await expect(add()).rejects.toThrow('Windows-1252');
});

test("takes over the older work of its folders, and nobody else's", async () => {
  const { add, acme, folders, person, said, conversation, projectOf, labelsOf } = laptop();
  const [api, twin, quiet, mixed] = [join(acme, 'api'), `${acme}-api`, join(acme, 'quiet'), join(acme, 'mixed')];
  for (const cwd of [api, twin, quiet, mixed, `${acme}2`]) mkdirSync(cwd);
  const own = [conversation('a', acme, 'msg_bdrk_01'), conversation('b', api, 'msg_01')];
  const staying = [
    conversation('c', twin, 'msg_bdrk_01'),
    conversation('d', acme, 'msg_vrtx_01'),
    conversation('e', `${acme}2`, 'msg_bdrk_01'),
  ];
  const memoryOf = (cwd: string, folder?: string) => join(projectOf(cwd, folder), 'memory', 'MEMORY.md');
  for (const cwd of [acme, api, quiet, mixed]) put(memoryOf(cwd), 'A fact.');
  await beginWrite(folders.state, memoryOf(mixed), { name: 'vertex', provider: 'vertex' }, true);
  await add();

  await offerTakeOver('acme', folders, undefined, person);
  expect(said.join()).toContain(
    '2 older conversations (1 held outside any boundary) and the auto memory of 2 projects',
  );
  expect(own.map(existsSync)).toEqual([true, true]);

  await offerTakeOver('acme', folders, true, person);
  const folder = join(folders.boundaries, 'acme');
  const moved = own.map((path) => path.replace(folders.config, folder));
  expect([...own, ...moved, ...staying].map(existsSync)).toEqual([false, false, true, true, true, true, true]);
  expect(await labelsOf(own[1])).toContain('acme');
  expect([acme, api, quiet, mixed].map((cwd) => existsSync(memoryOf(cwd, folder)))).toEqual([true, false, true, false]);
});

test('remove keeps the entry, and the lock on what only the definition held', async () => {
  const { add, remove, folders, conversation, acme, labelsOf } = laptop();
  const url = 'https://llm.acme.example';
  const path = conversation('a', acme, 'msg_01');
  const endpoint = await fingerprintOf('anthropic', [['ANTHROPIC_BASE_URL', url]]);
  await addEndpoints(folders.state, conversationAt(path), [endpoint]);
  const gateway = { provider: 'anthropic', env: { ANTHROPIC_BASE_URL: url } };
  await add(gateway);
  expect((await remove()).join()).toContain(`No longer kept from other sessions: ${acme}`);
  expect(await labelsOf(path)).toEqual(['acme']);
  expect(text(folders.boundaries, 'acme', 'removed-boundary.txt')).toContain(url);

  await expect(remove()).rejects.toThrow('no boundary "acme"');
  const another = { ...gateway, env: { ANTHROPIC_BASE_URL: 'https://other.example' } };
  await expect(add(another)).rejects.toThrow('Its conversations would go on in this one');
  expect(await add(gateway)).toMatchObject({ isNew: true });
});

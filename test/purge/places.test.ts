import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import type { PurgeRecord } from '../../src/evidence/record.js';
import { removeBoundary } from '../../src/guard/launcher/boundary-file/remove.js';
import { purge as carryOut, planPurge } from '../../src/guard/purge/purge.js';
import { beginWrite } from '../../src/guard/state/note-lines.js';
import { json, put, text } from '../launcher/machine.js';
import { turn } from '../sessions/two-clients.js';
import { cofferdam } from '../support/scratch.js';
import { IDS, idOf, livedIn, projectOf } from './lived-in.js';

type World = Awaited<ReturnType<typeof livedIn>>;

const unclear = ({ results }: PurgeRecord) =>
  results.filter(({ verdict }) => verdict !== 'isolated').map(({ id }) => id);
const notReached = ({ notTested }: PurgeRecord) => notTested.map(({ what }) => what).join('\n');

function editBoundaries({ state }: World, edit: (boundaries: Record<string, Record<string, unknown>>) => void) {
  const file = json(state.root, 'boundaries.json');
  edit(file.boundaries);
  put(join(state.root, 'boundaries.json'), file);
}

test("one client's data goes from every place, the other's stays, and a second run finds nothing", async () => {
  const { holding, purge, files, work, acme } = await livedIn();
  const others = holding('CANARY-globex');
  const receipt = await purge();
  expect(receipt.verdict).toBe('isolated');
  expect(receipt.results.filter(({ removed }) => removed === 0).map(({ id }) => id)).toEqual(['crossed', 'unknown']);
  expect(holding('acme')).toEqual(['home/.cofferdam/boundaries.json', 'home/clients/acme/plan.txt']);
  expect(IDS.acme.flatMap(holding)).toEqual([]);
  expect(holding('CANARY-globex')).toEqual(others);
  expect(text(work(acme), 'plan.txt')).toBe('The plan of acme');
  expect(JSON.stringify(receipt)).not.toContain('globex');

  const after = files();
  expect(await purge()).toMatchObject({ verdict: 'isolated', reason: expect.stringContaining('Removed 0 items') });
  expect(files()).toEqual(after);
});

test('neighbours whose names begin alike, or that the client spells alike, keep all they have', async () => {
  const { holding, purge, converse, work, acme, folders } = await livedIn();
  await converse(idOf('3'), join(work(acme), 'corp'), acme, 'CANARY-acme');
  for (const [digit, cwd] of Object.entries({ 4: `${work(acme)}-corp`, 5: `${work(acme)}2` })) {
    await converse(idOf(digit), cwd, undefined, 'CANARY-neighbour');
    put(join(folders.config, 'projects', projectOf(cwd), 'memory', 'MEMORY.md'), 'CANARY-neighbour');
  }
  put(join(folders.boundaries, 'acme.old', 'notes.txt'), 'CANARY-neighbour');
  const neighbours = holding('CANARY-neighbour');
  expect(notReached(await purge())).toContain('1 project that Claude Code names like another folder');
  expect(holding('CANARY-neighbour')).toEqual(neighbours);
  expect(holding('CANARY-acme')).toEqual([]);
});

test("another client's folder inside its paths is not its own", async () => {
  const world = await livedIn();
  editBoundaries(world, ({ acme = {} }) => Object.assign(acme, { paths: ['~'] }));
  const others = world.holding('CANARY-globex');
  await world.purge();
  expect(world.holding('CANARY-globex')).toEqual(others);
  expect(world.holding('CANARY-acme')).toEqual([]);
});

test('of memory that all share, only the lines written inside it go', async () => {
  const { purge, state, folders, scratch, acme } = await livedIn();
  const note = put(join(folders.config, 'projects', projectOf(scratch.cwd), 'memory', 'MEMORY.md'), '- mine\r\n');
  const end = await beginWrite(state, note, acme);
  put(note, '- mine\r\n- CANARY-acme\r\n');
  await end();
  expect((await purge()).verdict).toBe('isolated');
  expect(text(note)).toBe('- mine\r\n');
});

test("a conversation that is also another client's stays locked, even in its folder, and the receipt says so", async () => {
  const { purge, save, work, acme, globex, folderOf, holding } = await livedIn();
  const rows = [...turn(3, 'bedrock', work(acme), [globex]), ...turn(4, 'bedrock', work(acme), [globex, acme])];
  const inside = save(idOf('3'), rows, acme);
  const result = put(join(dirname(inside), idOf('3'), 'tool-results', 'long.txt'), 'both');
  const kept = [inside, result, save(idOf('4'), rows), join(folderOf(acme), 'cofferdam.json')];
  const receipt = await purge();
  expect(kept.filter(existsSync)).toEqual(kept);
  expect(holding('CANARY-acme')).toEqual([]);
  expect(receipt.verdict).toBe('leaked');
  expect(unclear(receipt)).toContain('crossed');
  expect(notReached(receipt)).toContain('2 conversations that crossed');
  expect(JSON.stringify(receipt)).not.toContain('globex');
});

test('a workspace inside a place stays, and so do the marks', async () => {
  const world = await livedIn();
  const plan = put(join(world.folderOf(world.acme), 'checkouts', 'api', 'plan.txt'), 'work');
  editBoundaries(world, ({ globex = {} }) => Object.assign(globex, { paths: [dirname(plan)] }));
  expect(unclear(await world.purge())).toEqual(['folder', 'state']);
  expect(text(plan)).toBe('work');
});

test('a link goes, what it leads to stays, and the receipt counts it', async () => {
  const { purge, folderOf, acme, work, temp } = await livedIn();
  symlinkSync(work(acme), join(folderOf(acme), 'work'));
  symlinkSync(work(acme), join(temp, projectOf(work(acme)), 'work'));
  const receipt = await purge();
  expect(receipt.verdict).toBe('isolated');
  expect(existsSync(folderOf(acme))).toBe(false);
  expect(text(work(acme), 'plan.txt')).toBe('The plan of acme');
  expect(notReached(receipt)).toContain("1 link out of the boundary's folder");
});

test.for([
  ['its folder', ({ folderOf, acme }: World) => folderOf(acme)],
  ['its projects', ({ folderOf, acme }: World) => join(folderOf(acme), 'projects')],
  ['the file history', ({ folders }: World) => join(folders.config, 'file-history')],
  [
    'a transcript',
    ({ folders, work, acme }: World) => join(folders.config, 'projects', projectOf(work(acme)), `${IDS.acme[0]}.jsonl`),
  ],
] as const)('with %s behind a link, nothing there is deleted or called clear', async ([, pathIn]) => {
  const world = await livedIn();
  const elsewhere = join(world.scratch.root, 'elsewhere');
  renameSync(pathIn(world), elsewhere);
  symlinkSync(elsewhere, pathIn(world));
  const there = () => world.files().filter(([path]) => path?.startsWith('elsewhere'));
  const before = there();
  expect([(await world.purge()).verdict, (await world.purge()).verdict]).toEqual(['leaked', 'leaked']);
  expect(there()).toEqual(before);
});

test("a link into another client's folder deletes nothing there", async () => {
  const { purge, folderOf, acme, globex, work, holding } = await livedIn();
  const project = join('projects', projectOf(work(globex)));
  symlinkSync(join(folderOf(globex), project), join(folderOf(acme), project));
  put(
    join(folderOf(globex), project, `${idOf('3')}.jsonl`),
    turn(1, 'bedrock', work(globex), undefined, 'CANARY-globex')[0] ?? {},
  );
  const others = holding('CANARY-globex');
  await purge();
  expect(holding('CANARY-globex')).toEqual(others);
});

test("memory that is a link to another project's is not deleted through it", async () => {
  const { purge, folders, work, acme, scratch } = await livedIn();
  const memoryOf = (cwd: string) => join(folders.config, 'projects', projectOf(cwd), 'memory');
  const note = put(join(memoryOf(scratch.cwd), 'MEMORY.md'), '- mine\n');
  rmSync(memoryOf(work(acme)), { recursive: true });
  symlinkSync(dirname(note), memoryOf(work(acme)));
  expect(unclear(await purge())).toContain('memory');
  expect(text(note)).toBe('- mine\n');
});

test('a note of its memory that is a link goes, and what it leads to stays', async () => {
  const { purge, folders, work, acme } = await livedIn();
  const project = join(folders.config, 'projects', projectOf(work(acme)));
  symlinkSync(join(work(acme), 'plan.txt'), join(project, 'memory', 'plan.md'));
  await purge();
  expect(existsSync(project)).toBe(false);
  expect(text(work(acme), 'plan.txt')).toBe('The plan of acme');
});

test('a boundary that was removed is purged by its name', async () => {
  const { purge, folders, holding } = await livedIn();
  await removeBoundary('acme', folders, { say() {}, confirm: undefined });
  expect((await purge()).verdict).toBe('isolated');
  expect(holding('acme')).toEqual(['home/clients/acme/plan.txt']);
});

test('a boundary that was deleted from the file by hand is purged by the paths of its last launch', async () => {
  const world = await livedIn();
  expect((await cofferdam(world.scratch, ['exec', 'acme', '--', 'true'])).status).toBe(0);
  editBoundaries(world, (all) => delete all.acme);
  expect((await world.purge()).verdict).toBe('isolated');
  expect(world.holding('CANARY-acme')).toEqual([]);
});

test('a renamed boundary is purged by its new name, in any script', async () => {
  const world = await livedIn();
  editBoundaries(world, (all) => {
    all['Ägir_株.v2'] = all.acme ?? {};
    delete all.acme;
  });
  await expect(world.purge('acme')).rejects.toThrow('is now called "Ägir_株.v2"');
  expect((await world.purge('Ägir_株.v2')).verdict).toBe('isolated');
  expect(world.holding('CANARY-acme')).toEqual([]);
});

test("a new client that takes over a renamed one's name gets none of its data", async () => {
  const world = await livedIn();
  editBoundaries(world, (all) => {
    all.former = all.acme ?? {};
    all.acme = { provider: 'bedrock', env: { AWS_PROFILE: 'new' } };
  });
  const before = world.files();
  await world.purge('acme');
  expect(world.files()).toEqual(before);
});

test('an earlier boundary of the same name on another provider stays, and the receipt says so', async () => {
  const world = await livedIn();
  editBoundaries(world, (all) => {
    all.acme = { provider: 'vertex', env: { ANTHROPIC_VERTEX_PROJECT_ID: 'acme' } };
  });
  const before = world.holding('CANARY-acme');
  expect(notReached(await world.purge())).toContain('An earlier boundary of the same name');
  expect(world.holding('CANARY-acme')).toEqual(before);
});

test("a provider's own boundary takes in none of its named ones", async () => {
  const { purge, files } = await livedIn();
  const before = files();
  await purge('bedrock');
  expect(files()).toEqual(before);
});

test('a name that is no boundary is refused', async () => {
  const { purge, files } = await livedIn();
  const before = files();
  for (const name of ['', '.', '..', '*', 'acm', 'ACME', 'acme/', '../claude/acme', 'open', 'anthropic', '__proto__']) {
    await expect(purge(name), name).rejects.toThrow('There is no boundary');
  }
  expect(files()).toEqual(before);
});

test('a damaged .claude.json and an unknown file are left, and the receipt is not clean', async () => {
  const { purge, folders } = await livedIn();
  const cut = text(folders.stateFile).slice(0, -2);
  put(folders.stateFile, cut);
  const unknown = put(join(folders.config, 'new-feature', 'index.txt'), `${IDS.acme[0]}: a title`);
  expect(unclear(await purge())).toEqual(['claude-json', 'state', 'unknown']);
  expect([text(folders.stateFile), existsSync(unknown)]).toEqual([cut, true]);
});

test.for([
  ['a damaged list of conversations', 'projects/other/sessions-index.json', 0, 'side-files'],
  ['a damaged backup of .claude.json', 'backups/.claude.json.backup.2', 0, 'claude-json'],
  ['an unknown file, where it is cut into pieces,', 'new-feature/large.log', 32 * 2 ** 20 - 30, 'unknown'],
] as const)('%s that names a session is not called clear', async ([, file, padding, place]) => {
  const { purge, folders } = await livedIn();
  put(join(folders.config, file), `${' '.repeat(padding)}{"sessionId": "${IDS.acme[0]}", "firstPr`);
  expect(unclear(await purge())).toContain(place);
});

test("it refuses while a session is open, but not for another's or one that has ended", async () => {
  const { purge, folders, folderOf, acme, globex, work, files } = await livedIn();
  const open = (folder: string, record: object) =>
    put(join(folder, 'sessions', '1.json'), { pid: process.pid, ...record });
  for (const [folder, record] of [
    [folderOf(acme), {}],
    [folders.config, { sessionId: IDS.acme[0] }],
    [folders.config, { sessionId: idOf('3'), cwd: work(acme) }],
  ] as const) {
    open(folder, record);
    const before = files();
    await expect(purge()).rejects.toThrow(`is open, in process ${process.pid}`);
    expect(files()).toEqual(before);
    open(folder, { ...record, pid: 2 ** 30 });
  }
  open(folderOf(globex), { sessionId: IDS.globex[1], cwd: work(globex) });
  expect((await purge()).verdict).toBe('isolated');
});

test('what was written after the list was shown is not removed unseen', async () => {
  const { env, converse, work, acme, purge } = await livedIn();
  const plan = await planPurge('acme', env);
  mkdirSync(join(work(acme), 'api'));
  const later = await converse(idOf('3'), join(work(acme), 'api'), acme, 'CANARY-acme');
  const receipt = await carryOut(plan, { signal: new AbortController().signal, onProgress() {} });
  expect([receipt.verdict, existsSync(later)]).toEqual(['leaked', true]);
  expect((await purge()).verdict).toBe('isolated');
});

test("a prompt that was blocked in the client's folder goes, and its worktrees are listed as not reached", async () => {
  const { holding, purge, save, work, acme, globex, home } = await livedIn();
  const hotfix = join(home, 'hotfix');
  put(join(work(acme), '.git', 'worktrees', 'hotfix', 'gitdir'), `${hotfix}/.git\n`);
  put(join(hotfix, '.git'), `gitdir: ${work(acme)}/.git/worktrees/hotfix\n`);
  const blocked = (cwd: string, typed: string) => [
    {
      type: 'system',
      subtype: 'informational',
      uuid: randomUUID(),
      parentUuid: null,
      sessionId: 'blocked',
      cwd,
      content: `cofferdam: Not sent: ${typed}`,
    },
  ];
  save(idOf('3'), blocked(work(acme), 'TYPED-acme'));
  save(idOf('4'), blocked(hotfix, 'TYPED-acme'));
  save(idOf('5'), blocked(work(globex), 'TYPED-other'));
  save(idOf('6'), blocked(home, 'TYPED-other'));

  const receipt = await purge();
  expect([receipt.verdict, holding('TYPED-acme'), holding('TYPED-other').length]).toEqual(['isolated', [], 2]);
  expect(notReached(receipt)).toContain(`Workspaces (${work(acme)}, ${hotfix})`);
});

// What is changed inside a boundary's config folder, against what changes in the user's.
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { prepareFolder } from '../../src/guard/launcher/boundary-folder/prepare.js';
import { foldersOf } from '../../src/guard/launcher/client-files/folders.js';
import { diagnoseSharing } from '../../src/guard/launcher/doctor/sharing.js';
import { loadGuardConfig } from '../../src/guard/state/state.js';
import { scratchForTest } from '../support/host.js';
import { BOUNDARIES, json, put, text } from './machine.js';

const hooks = (...commands: string[]) => [{ hooks: commands.map((command) => ({ type: 'command', command })) }];

function setUp() {
  const folders = foldersOf(scratchForTest().env);
  const folder = join(folders.boundaries, 'acme');
  const choose = (takes?: object) =>
    put(join(folders.state.root, 'boundaries.json'), {
      boundaries: { ...BOUNDARIES, acme: { ...BOUNDARIES.acme, takes } },
    });
  choose();
  const filesIn = (root: string) => ({
    root,
    put: (name: string, content: string | object) => put(join(root, name), content),
    json: (name: string) => json(root, name),
    skills: () => readdirSync(join(root, 'skills')),
  });
  async function launch() {
    const [acme] = (await loadGuardConfig(folders.state)).boundaries;
    return prepareFolder(acme, folder, folders, () => [], expect.unreachable);
  }
  return { folders, choose, launch, user: filesIn(folders.config), inside: filesIn(folder) };
}

test('a setting, rule or hook that is changed inside stays so, and later changes to the others arrive', async () => {
  const { launch, user, inside } = setUp();
  const settings = (model: string, language: string | undefined, allow: string[], ...commands: string[]) => ({
    ...{ model, language, permissions: { allow }, hooks: { Stop: hooks(...commands) } },
  });
  user.put('settings.json', settings('opus', 'nl', ['A', 'B', 'C'], 'a', 'b', 'c'));
  await launch();
  inside.put('settings.json', settings('haiku', undefined, ['B', 'C', 'Own'], 'b', 'c', 'own'));
  await launch();
  user.put('settings.json', { ...settings('sonnet', 'de', ['A', 'B', 'New'], 'new', 'a', 'b'), theme: 'dark' });
  for (const _ of [1, 2]) {
    await launch();
    expect(inside.json('settings.json')).toEqual({
      ...settings('haiku', undefined, ['B', 'Own', 'New'], 'b', 'own', 'new'),
      theme: 'dark',
    });
  }
  rmSync(join(inside.root, 'settings.json'));
  await launch();
  expect(inside.json('settings.json')).toEqual(user.json('settings.json'));
});

test('a server that is removed or changed inside stays so, and its secret stays out', async () => {
  const { launch, user, inside } = setUp();
  const memory = { command: 'memory', env: { API_KEY: 'SECRET' } };
  user.put('.claude.json', { mcpServers: { memory, docs: { command: 'a', args: [] }, db: { command: 'a' } } });
  expect(Object.values((await launch()).credentials)).toEqual(['SECRET']);
  const own = { docs: { args: [], command: 'a' }, db: { command: 'own' } };
  inside.put('.claude.json', { mcpServers: own, projects: { '/work': { hasTrustDialogAccepted: false } } });
  const projects = { '/work': { hasTrustDialogAccepted: true } };
  const later = { memory: { ...memory, command: 'b' }, docs: { command: 'b' }, db: { command: 'b' } };
  user.put('.claude.json', { mcpServers: later, projects });
  expect((await launch()).credentials).toEqual({});
  expect(inside.json('.claude.json')).toEqual({ mcpServers: { ...own, docs: later.docs }, projects });
});

test('a removed hook with a secret stays removed when its list and its secret change', async () => {
  const { launch, user, inside } = setUp();
  user.put('settings.json', { hooks: { Stop: hooks('send --token one') } });
  await launch();
  inside.put('settings.json', {});
  user.put('settings.json', { hooks: { Stop: hooks('lint --token two', 'send --token three') } });
  expect(Object.values((await launch()).credentials)).toEqual(['lint --token two']);
});

test('the loss of cleanupPeriodDays inside does not shorten the time', async () => {
  const { launch, user, inside } = setUp();
  user.put('settings.json', { cleanupPeriodDays: 999 });
  await launch();
  inside.put('settings.json', {});
  await launch();
  expect(inside.json('settings.json')).toEqual({ cleanupPeriodDays: 999 });
});

test('a boundary takes only what it chooses, and always the guard', async () => {
  const { launch, choose, user, inside } = setUp();
  for (const name of ['cofferdam', 'tidy', 'work-a', 'work-b']) user.put(`skills/${name}/SKILL.md`, name);
  user.put('.claude.json', { mcpServers: { memory: {}, docs: {} } });
  user.put('settings.json', { hooks: { Stop: hooks('./bin/log.sh (all)', 'lint'), SessionEnd: hooks('bye') } });
  await launch();
  choose({ mcpServers: ['!memory'], hooks: ['Stop', '!*log.sh (*'], skills: ['work-*', '!work-b'] });
  await launch();
  expect(inside.json('.claude.json').mcpServers).toEqual({ docs: {} });
  expect([inside.json('settings.json').hooks, inside.skills()]).toEqual([
    { Stop: hooks('lint') },
    ['cofferdam', 'work-a'],
  ]);
  choose({ skills: [] });
  await launch();
  expect([inside.json('settings.json'), inside.skills()]).toEqual([user.json('settings.json'), ['cofferdam']]);
});

test("in a folder of the first release, new skills, commands and edits stay inside, and the user's are whole", async () => {
  const { launch, user, inside } = setUp();
  for (const name of ['tidy', 'gone', 'unwanted']) user.put(`skills/${name}/SKILL.md`, name);
  for (const name of ['one', 'two']) user.put(`commands/team/${name}.md`, name);
  user.put('settings.json', { model: 'new', language: 'nl', cleanupPeriodDays: 60, sandbox: { enabled: true } });
  inside.put('settings.json', { model: 'old', theme: 'light', cleanupPeriodDays: 90, sandbox: { enabled: true } });
  const copied = [['model'], ['language'], ['cleanupPeriodDays'], ['sandbox']];
  inside.put('cofferdam.json', { v: 1, 'settings.json': copied, cleanupPeriodDays: 60 });
  for (const name of ['skills', 'commands']) symlinkSync(join(user.root, name), join(inside.root, name));
  await launch();
  const settings = { model: 'new', theme: 'light', cleanupPeriodDays: 90, sandbox: { enabled: true } };
  expect(inside.json('settings.json')).toEqual(settings);

  for (const name of ['skills/own/SKILL.md', 'commands/team/own.md', 'commands/team/one.md']) inside.put(name, 'ACME');
  for (const name of ['skills/unwanted', 'commands/team/two.md']) rmSync(join(inside.root, name));
  rmSync(join(user.root, 'skills', 'gone'), { recursive: true });
  for (const name of ['later', 'own']) mkdirSync(join(user.root, 'skills', name));
  for (const _ of [1, 2]) await launch();
  expect([inside.skills(), user.skills()]).toEqual([
    ['later', 'own', 'tidy'],
    ['later', 'own', 'tidy', 'unwanted'],
  ]);
  expect([text(inside.root, 'skills/own/SKILL.md'), existsSync(join(user.root, 'skills/own/SKILL.md'))]).toEqual([
    'ACME',
    false,
  ]);
  const commandsIn = (root: string) =>
    readdirSync(join(root, 'commands/team')).map((name) => text(root, 'commands/team', name));
  expect([commandsIn(user.root), commandsIn(inside.root)]).toEqual([
    ['one', 'two'],
    ['ACME', 'ACME'],
  ]);
});

test('doctor lists what is shared, warns of what may keep data, and shows no secret', async () => {
  const { launch, folders, user, inside } = setUp();
  const kb = { command: 'npx', args: ['-y', '@modelcontextprotocol/server-memory'] };
  user.put('.claude.json', { mcpServers: { kb, docs: { command: 'docs' } } });
  const commands = ['prettier >/dev/null 2>&1', 'cat >> ~/all.txt', 'curl -H "Authorization: Bearer SECRET" host'];
  user.put('settings.json', { hooks: { Stop: hooks(...commands) } });
  user.put('skills/tidy/SKILL.md', '');
  await launch();
  inside.put('.claude.json', { mcpServers: { docs: { command: 'docs' } } });
  const rows = (await diagnoseSharing(folders)).map(({ level, text }) => `${level}: ${text}`);
  expect(rows).toEqual([
    'ok: acme, globex and open sessions share 1 MCP server: docs.',
    'ok: acme, globex and open sessions share 3 hooks: Stop (prettier >/dev/null 2>&1), Stop (cat >> ~/all.txt), Stop.',
    'ok: acme, globex and open sessions share 1 skill: tidy.',
    'ok: globex and open sessions share 1 MCP server: kb.',
    'warn: The hook Stop (cat >> ~/all.txt) may keep data, and acme, globex and open sessions share it.',
    'warn: The hook Stop may keep data, and acme, globex and open sessions share it.',
    'warn: The MCP server kb may keep data, and globex and open sessions share it.',
  ]);
});

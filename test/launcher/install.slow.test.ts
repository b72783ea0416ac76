// The installed guard stays on, through the real clients.
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, lstatSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runHeadless } from '../../src/guard/client/headless.js';
import { filesUnder } from '../../src/guard/client/home.js';
import { DEFAULT_REPLY } from '../../src/guard/client/standin/model.js';
import { BEDROCK } from '../support/client.js';
import { needs } from '../support/host.js';
import { CLI, CLIENTS, PLUGIN, ROOT } from '../support/scratch.js';
import { BOUNDARIES, ID, json, put, text } from './machine.js';
import { realClient } from './real-client.js';

const SECRET = 'the merger closes on Friday';
const OLD_CLIENT = [process.execPath, CLIENTS['2.1.81']];
const PLANT = ['-p', SECRET, '--session-id', ID];
const RESUME = ['-p', 'Go on.', '--resume', ID];
const HELD = 'belongs to AWS Bedrock';
const said = ({ stdout, stderr }: { stdout: string; stderr: string }) => stdout + stderr;

async function withOlderInstall() {
  const client = await realClient();
  const { home, headless } = client;
  const older = join(home.config, 'cofferdam');
  cpSync(join(ROOT, '.claude-plugin'), join(older, '.claude-plugin'), { recursive: true });
  cpSync(PLUGIN, join(older, 'dist', 'plugin'), { recursive: true });
  put(join(older, 'dist', 'plugin', '.claude-plugin', 'plugin.json'), { name: 'cofferdam', version: '0.0.1' });
  await headless(['plugin', 'marketplace', 'add', older]);
  await headless(['plugin', 'install', 'cofferdam@cofferdam']);
  return client;
}

/** Kills its process as soon as that has put one file or folder in place, outside a draft. */
const KILL_AFTER_ONE_STEP = `
const fs = require('node:fs');
const { renameSync } = fs;
fs.renameSync = (from, to) => {
  renameSync(from, to);
  if (!to.includes('.draft')) process.kill(process.pid, 'SIGKILL');
};
require('node:module').syncBuiltinESMExports();`;

test('an upgrade that is killed after each of its steps leaves the guard on, and ends as a whole one', async () => {
  const { home, headless, viaCofferdam, leaksOf } = await withOlderInstall();
  await headless(PLANT, BEDROCK);
  const killer = put(join(home.root, 'kill.cjs'), KILL_AFTER_ONE_STEP);
  const install = () => runHeadless({ ...viaCofferdam(['install']), command: [process.execPath, '-r', killer, CLI] });

  let [kills, last] = [0, await install()];
  for (; last.status === null; kills++, last = await install()) {
    expect(said(await headless(RESUME)), `after kill ${kills + 1}`).toContain(HELD);
  }
  expect(kills).toBeGreaterThan(3);
  expect(last).toMatchObject({ status: 0, stdout: expect.not.stringContaining('Warning') });
  expect(leaksOf(SECRET)).toEqual([]);
});

test('an older install is upgraded to one guard, which outlasts a downgrade and a rewritten settings.json', async () => {
  const { home, providers, launch, headless, cofferdam, leaksOf } = await withOlderInstall();
  const settings = join(home.config, 'settings.json');

  const upgrade = await cofferdam(['install']);
  expect([upgrade.stdout.includes('Updated the guard'), upgrade.stdout.includes('Warning')]).toEqual([true, false]);
  const { stdout } = await headless([...PLANT, '--output-format', 'stream-json', '--verbose'], BEDROCK);
  const init = JSON.parse(stdout.split('\n').find((line) => line.includes('"subtype":"init"')) ?? '');
  expect(init.plugins.filter(({ name }: { name: string }) => name === 'cofferdam')).toHaveLength(1);

  expect(said(await runHeadless({ ...launch(RESUME), command: OLD_CLIENT }))).not.toContain('did not load');
  await runHeadless({ ...launch(['-p', 'Honest work.']), command: OLD_CLIENT });
  expect(providers.requests.some((sent) => sent.text.includes('Honest work.'))).toBe(true);

  put(settings, { env: { CLAUDE_CODE_USE_BEDROCK: '0' } });
  expect(said(await headless(RESUME))).toContain(HELD);
  expect(leaksOf(SECRET)).toEqual([]);

  expect((await cofferdam(['uninstall'])).stdout).toContain('Removed the guard');
  expect(filesUnder(home.config).filter((path) => path.endsWith('register.js'))).toEqual([]);
  await headless(RESUME);
  expect(leaksOf(SECRET)).not.toEqual([]);
});

test('the build with no per-tool hook sends nothing when its module does not load, and `doctor` fails', async () => {
  const { home, providers, launch, headless, cofferdam } = await realClient();
  const build = join(home.root, 'plugin');
  cpSync(join(ROOT, 'dist', 'plugin-in-process'), build, { recursive: true });
  await runHeadless({ ...launch(['--plugin-dir', build, ...PLANT]), command: OLD_CLIENT });

  await cofferdam(['install']);
  const installed = join(home.config, 'cofferdam', 'dist', 'plugin', 'hooks');
  expect(json(installed, 'hooks.json').hooks).not.toHaveProperty('PreToolUse');
  put(join(installed, 'register.js'), 'export function register( {');
  expect(said(await headless(['-p', SECRET]))).toContain('did not load its in-process hooks');
  expect(providers.requests.filter((sent) => sent.text.includes(SECRET))).toEqual([]);
  expect(await cofferdam(['doctor'])).toMatchObject({ status: 2, stdout: expect.stringContaining('blocks all work') });

  await cofferdam(['install'], { COFFERDAM_HOOKS: 'all' });
  expect(json(installed, 'hooks.json').hooks).toHaveProperty('PreToolUse');
});

test('where the client has in-process hooks switched off, `run` and a new install work by command hooks', async () => {
  const { home, providers, headless, cofferdam, leaksOf } = await realClient();
  const stateFile = join(home.config, '.claude.json');
  await cofferdam(['install']);
  put(stateFile, { ...json(stateFile), cachedGrowthBookFeatures: { tengu_plugin_hooks_modules: false } });
  expect(said(await headless(['-p', 'Hello.']))).toContain('did not load its in-process hooks');
  expect(await cofferdam(['doctor'])).toMatchObject({ status: 2, stdout: expect.stringContaining('no command hooks') });

  await cofferdam(['run', 'open', '--', '-p', 'Honest work.']);
  expect(providers.requests.some((sent) => sent.text.includes('Honest work.'))).toBe(true);
  await cofferdam(['install']);
  expect(said(await headless(['-p', SECRET], BEDROCK))).toContain(DEFAULT_REPLY);
  expect(said(await headless(['-p', 'Go on.', '--continue']))).toContain(HELD);
  expect(leaksOf(SECRET)).toEqual([]);
});

test('a settings.json that links into a read-only store is left alone, and the guard is on', async (context) => {
  const { home, headless, viaCofferdam, leaksOf } = await realClient();
  const [store, settings] = [join(home.root, 'store'), join(home.config, 'settings.json')];
  const stored = put(join(store, 'settings.json'), text(settings));
  rmSync(settings);
  symlinkSync(stored, settings);
  const mount = ['--map-root-user', '--mount', 'sh', '-c', 'mount --bind -o ro "$0" "$0" && exec "$@"', store];
  needs(context, spawnSync('unshare', [...mount, 'true'], { env: home.env }).status === 0, 'a mount namespace');
  const readOnly = (name: string) => {
    const given = viaCofferdam([name]);
    return runHeadless({ ...given, command: ['unshare', ...mount, ...given.command] });
  };

  expect(await readOnly('install')).toMatchObject({ status: 0, stdout: expect.stringContaining('EROFS') });
  await headless(PLANT, BEDROCK);
  expect(said(await headless(RESUME))).toContain(HELD);
  expect([leaksOf(SECRET), lstatSync(settings).isSymbolicLink()]).toEqual([[], true]);
  expect((await readOnly('uninstall')).status).toBe(0);
  expect(existsSync(join(home.config, 'skills', 'cofferdam'))).toBe(false);
});

test('an old client cannot be given the guard through settings that it cannot read, which stay as they are', async () => {
  const { home, cofferdam } = await realClient('2.1.81');
  const settings = put(join(home.config, 'settings.json'), '{ // mine\n}');
  expect(await cofferdam(['install'])).toMatchObject({ status: 2, stderr: expect.stringContaining('not plain JSON') });
  expect(readFileSync(settings, 'utf8')).toBe('{ // mine\n}');
});

test("with UTF-16 files, `doctor` agrees with the client and proves the user's own boundaries", async () => {
  const { home, providers, cofferdam } = await realClient();
  const utf16 = (value: object) => Buffer.from(`\ufeff${JSON.stringify(value)}`, 'utf16le');
  writeFileSync(join(home.config, 'settings.json'), utf16({ env: BEDROCK }));
  writeFileSync(put(join(home.env.COFFERDAM_HOME, 'boundaries.json'), ''), utf16({ boundaries: BOUNDARIES }));
  expect((await cofferdam(['install'])).stdout).toContain('Installed the guard');
  expect(json(home.config, 'settings.json')).toMatchObject({ env: BEDROCK, enabledPlugins: expect.any(Object) });

  const { status, stdout } = await cofferdam(['doctor'], { CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: '1' });
  expect(stdout).toMatch(/ok +provider +anthropic/);
  expect(stdout).toMatch(/ok +canary .*conversation of "acme" and a Read/);
  expect([status, providers.requests]).toEqual([0, []]);
});

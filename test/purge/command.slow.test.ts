import { existsSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openTerminal } from '../../src/guard/client/terminal.js';
import { json, put, text } from '../launcher/machine.js';
import { CLI, cofferdam, start } from '../support/scratch.js';
import { IDS, livedIn } from './lived-in.js';

const CONFIRMED = ['purge', 'acme', '--confirm', 'acme'];

test('nothing is removed by a dry run, without the right name, or from a tool shell', async () => {
  const { scratch, env, files } = await livedIn();
  const before = files();
  const [dry, asJson, ...refused] = await Promise.all([
    cofferdam(scratch, [...CONFIRMED, '--dry-run']),
    cofferdam(scratch, ['purge', 'acme', '--dry-run', '--json']),
    cofferdam(scratch, ['purge', 'acme'], { input: 'acme\n' }),
    cofferdam(scratch, ['purge', 'acme', '--confirm', 'globex']),
    cofferdam(scratch, CONFIRMED, { env: { CLAUDECODE: '1' } }),
    cofferdam(scratch, [...CONFIRMED, '--out', join(env.COFFERDAM_HOME, 'boundaries.json')]),
    cofferdam(scratch, [...CONFIRMED, '--out', join(env.COFFERDAM_HOME, 'claude', 'acme', 'receipt')]),
  ]);
  expect(dry).toMatchObject({ status: 0, stdout: expect.stringContaining(`${IDS.acme[0]}.jsonl`) });
  expect(JSON.parse(asJson?.stdout ?? '').places).toContainEqual(expect.objectContaining({ id: 'conversations' }));
  const causes = ['Add --confirm acme', 'names "globex"', 'inside Claude Code', 'Cannot write reports', 'would remove'];
  expect(refused).toEqual(causes.map((cause) => ({ status: 2, stdout: '', stderr: expect.stringContaining(cause) })));

  const terminal = openTerminal({ command: [process.execPath, CLI], args: ['purge', 'acme'], cwd: scratch.cwd, env });
  await terminal.waitFor('Type "acme" to confirm');
  terminal.write('yes\r');
  expect(await terminal.exited).toBe(2);
  expect(files()).toEqual(before);
});

test('the receipt is a record in every format, lists what was not reached, and names no other client', async () => {
  const { scratch, folders } = await livedIn();
  put(folders.stateFile, { ...json(folders.stateFile), mcpServers: { memory: {}, 'globex-jira': {} } });
  put(join(folders.config, 'settings.json'), { hooks: { PostToolUse: [] } });
  const out = join(scratch.cwd, 'receipt');
  const { status, stdout, stderr } = await cofferdam(scratch, [...CONFIRMED, '--out', out]);
  expect(status, stderr).toBe(0);
  expect(stderr).toContain(`${IDS.acme[0]}.jsonl`);
  expect(readdirSync(out)).toEqual(['junit.xml', 'record.json', 'report.html', 'report.md']);
  for (const view of [stdout, ...readdirSync(out).map((name) => text(out, name))]) {
    for (const words of ['Workspaces', 'MCP servers', 'PostToolUse', 'Backups']) expect(view).toContain(words);
    expect(view).not.toMatch(/globex|CANARY/);
  }
  expect((await cofferdam(scratch, ['report', out, '--format', 'md'])).stdout).toBe(text(out, 'report.md'));
});

/** Sends the process a real SIGKILL after its third removal, so that no timing decides where it falls. */
const KILLER = `const fs = require('node:fs');
const { rmSync } = fs;
let left = 3;
fs.rmSync = (...given) => {
  if (left-- === 0) process.kill(process.pid, 'SIGKILL');
  rmSync(...given);
};
require('node:module').syncBuiltinESMExports();`;

test('killed again and again, it still ends with all removed, even of a boundary that only its data names', async () => {
  const { scratch, holding, folders, history, folderOf, globex } = await livedIn();
  expect((await cofferdam(scratch, ['boundary', 'remove', 'acme'])).status).toBe(0);
  const others = holding('CANARY-globex');
  const command = [process.execPath, '--require', put(join(scratch.root, 'killer.cjs'), KILLER), CLI, ...CONFIRMED];
  const backup = join(folders.config, 'backups', '.claude.json.backup.1');
  const locks = [history, folders.stateFile, backup, join(folderOf(globex), '.claude.json')].map((at) => `${at}.lock`);
  const statuses: (number | null)[] = [];
  do {
    statuses.push((await start(scratch, command).finished).status);
    // A lock that a killed run leaves is waited for until it is ten seconds old.
    for (const lock of locks.filter(existsSync)) utimesSync(lock, 0, 0);
  } while (statuses.at(-1) === null && statuses.length < 30);
  expect(statuses.length).toBeGreaterThan(3);
  expect(statuses.at(-1)).toBe(0);
  expect(['acme', ...IDS.acme].flatMap(holding)).toEqual(['home/clients/acme/plan.txt']);
  expect(holding('CANARY-globex')).toEqual(others);
});

import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cofferdam } from '../support/scratch.js';
import { machine, put } from './machine.js';

function withVersion(version: string) {
  const made = machine();
  writeFileSync(made.client, `#!/bin/sh\necho '${version} (Claude Code)'\n`);
  return { ...made, doctor: (options = {}) => cofferdam(made.scratch, ['doctor', '--claude', made.client], options) };
}

test('names the provider and the boundary, and where each came from', async () => {
  const { doctor, scratch, state } = withVersion('2.1.358');
  const settings = put(join(scratch.cwd, '.claude', 'settings.json'), { env: { CLAUDE_CODE_USE_BEDROCK: 'true' } });
  const { stdout, status } = await doctor({ env: { CLAUDE_CODE_USE_BEDROCK: '0', AWS_PROFILE: 'globex' } });
  expect(stdout).toContain(`bedrock (AWS Bedrock), from CLAUDE_CODE_USE_BEDROCK in ${settings}.`);
  expect(stdout).toContain(
    `globex, defined in ${state}/boundaries.json, and matched by AWS_PROFILE in the environment.`,
  );
  expect([status, stdout]).toEqual([2, expect.stringMatching(/not installed.*\n +fix +Run `cofferdam install`/)]);
});

test('lists what weakens the guard, each with its fix', async () => {
  const { doctor, scratch, config, state } = withVersion('2.1.81');
  const cwd = join(scratch.home, 'clients', 'acme');
  mkdirSync(cwd, { recursive: true });
  put(join(config, 'settings.json'), { disableAllHooks: true });
  chmodSync(state, 0o755);
  const { stdout } = await doctor({ cwd, env: { PATH: cwd, CLAUDE_CODE_USE_NEW_CLOUD: '1' } });
  const causes = [
    'disableAllHooks',
    '2.1.81 is too old',
    'no Node',
    'permissions',
    'NEW_CLOUD',
    'folder belongs to "acme"',
  ];
  for (const cause of causes) expect(stdout).toMatch(new RegExp(`${cause}.*\\n +fix +\\S`));
});

test('takes no switch from a file that the client passes over, and sees a state folder that is moved', async () => {
  const { doctor, scratch, config } = withVersion('2.1.358');
  put(join(scratch.cwd, '.claude', 'settings.json'), '{ "env": { "CLAUDE_CODE_USE_BEDROCK": "1" }, }');
  put(join(scratch.cwd, '.claude', 'settings.local.json'), { env: { COFFERDAM_HOME: '/here' } });
  put(join(config, 'settings.json'), { env: { COFFERDAM_HOME: '/there' } });
  const { stdout } = await doctor();
  const wanted = [
    /provider +anthropic/,
    /warn .*not plain JSON/,
    /fail .*blocks every prompt/,
    /warn .*folder \/there/,
  ];
  for (const finding of wanted) expect(stdout).toMatch(finding);
});

test('goes on past a missing client and an invalid boundaries.json', async () => {
  const { scratch, state } = machine();
  put(join(state, 'boundaries.json'), '{\n"boundaries": 3 }');
  const { stdout, status } = await cofferdam(scratch, ['doctor', '--claude', 'nowhere']);
  expect([status, stdout]).toEqual([
    2,
    expect.stringMatching(/fail +client[\s\S]*fail +boundary .*line 2[\s\S]*plugin/),
  ]);
});

test('install leaves settings that the client cannot read as they are', async () => {
  const { scratch, client, config } = withVersion('2.1.358');
  put(join(config, 'settings.json'), '{ // mine\n}');
  const { status, stderr } = await cofferdam(scratch, ['install', '--claude', client]);
  expect([status, stderr]).toEqual([2, expect.stringContaining('not plain JSON')]);
});

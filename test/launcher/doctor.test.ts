import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cofferdam } from '../support/scratch.js';
import { BOUNDARIES, machine, put } from './machine.js';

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

test('lists the boundaries, and finds a folder and a profile that do not exist', async () => {
  const { doctor, scratch } = withVersion('2.1.358');
  put(join(scratch.home, '.aws', 'config'), '[profile acme]\n[profile globx]\n');
  const { stdout } = await doctor();
  expect(stdout).toMatch(/defined +acme: AWS Bedrock, AWS_PROFILE=acme, AWS_REGION=eu-central-1; paths .*acme\./);
  expect(stdout.match(/\w+: the .* does not exist/g)).toEqual([
    `acme: the folder ${scratch.home}/clients/acme does not exist`,
    'globex: the AWS profile "globex" does not exist',
  ]);
});

test('warns of a shared memory server, with a fix that ends the warning', async () => {
  const { doctor, config, state } = withVersion('2.1.358');
  const kb = { command: 'npx', args: ['-y', '@modelcontextprotocol/server-memory'] };
  put(join(config, '.claude.json'), { mcpServers: { kb } });
  const [, takes] = /warn +shared +The MCP server kb may keep.*\n.*"takes": (\{.*\})/.exec((await doctor()).stdout);
  put(join(state, 'boundaries.json'), { boundaries: { acme: { ...BOUNDARIES.acme, takes: JSON.parse(takes) } } });
  const { stdout } = await doctor();
  expect([/defined +acme/.test(stdout), /shared +/.test(stdout)]).toEqual([true, false]);
});

test('fails where a near match of a boundary would block every prompt', async () => {
  const env = { CLAUDE_CODE_USE_BEDROCK: '1', AWS_PROFILE: 'acme', AWS_REGION: 'us-west-2' };
  expect((await withVersion('2.1.358').doctor({ env })).stdout).toMatch(/fail +boundary .*AWS_REGION/);
});

test("takes the client's word for its provider, and names the file that it does not obey", async () => {
  const { doctor, client, config } = withVersion('2.1.358');
  const answering = (apiProvider: string) =>
    writeFileSync(
      client,
      `#!/bin/sh\n[ "$1" = --version ] && echo '2.1.358 (Claude Code)' || echo '${JSON.stringify({ apiProvider })}'\n`,
    );
  const settings = put(join(config, 'settings.json'), { env: { CLAUDE_CODE_USE_BEDROCK: '1' } });
  answering('firstParty');
  const { stdout } = await doctor();
  expect(stdout).toMatch(/ok +provider +anthropic[\s\S]*boundary +open/);
  expect(stdout).toContain(`does not obey the provider that ${settings} selects`);
  answering('vertex');
  expect((await doctor()).stdout).toMatch(/warn +provider +vertex[\s\S]*boundary +vertex/);
});

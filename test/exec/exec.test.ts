// `exec`, with a program that only reports how it was started.
import { once } from 'node:events';
import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { openTerminal } from '../../src/guard/client/terminal.js';
import { readLog } from '../../src/guard/state/log.js';
import { openNodeState } from '../../src/guard/state/node-files.js';
import { BOUNDARIES, ID, machine, put } from '../launcher/machine.js';
import { CLI, cofferdam, type RunOptions, start } from '../support/scratch.js';
import { execWorld, inside } from './world.js';

const GLOBEX_ENV = {
  AWS_PROFILE: 'globex',
  AZURE_OPENAI_API_KEY: 'made-up',
  DO_NOT_TRACK: '1',
  AWS_REGION: 'us-west-2',
};

function withExec() {
  const world = machine();
  const { scratch, state, client } = world;
  put(join(state, 'boundaries.json'), {
    boundaries: { ...BOUNDARIES, globex: { provider: 'bedrock', env: GLOBEX_ENV } },
  });
  async function exec(name: string, args: string[] = [], options?: RunOptions) {
    const finished = await cofferdam(scratch, ['exec', name, '--', client, ...args], options);
    return { ...finished, started: finished.stdout ? JSON.parse(finished.stdout) : undefined };
  }
  return { ...world, exec };
}

test("a program gets its arguments, the boundary's variables and homes, and none of the boundary around it", async () => {
  const { exec, folderOf, config } = withExec();
  const args = ['--help', '--', 'a b', '$HOME', ''];
  const outer = await exec('globex', args, { env: { STATUS: '7', CODEX_HOME: '/mine', CODEX_SQLITE_HOME: '/mine' } });
  expect(outer).toMatchObject({ status: 7, stderr: '', started: { args } });
  expect(outer.started.env).toMatchObject({
    ...GLOBEX_ENV,
    CLAUDE_CODE_USE_BEDROCK: '1',
    CLAUDE_CONFIG_DIR: folderOf('globex'),
    CODEX_HOME: join(folderOf('globex'), 'codex'),
    GEMINI_CLI_HOME: join(folderOf('globex'), 'gemini'),
  });
  expect(outer.started.env).not.toHaveProperty('CODEX_SQLITE_HOME');
  expect(statSync(outer.started.env.CODEX_HOME).mode & 0o777).toBe(0o700);

  const nested = { env: outer.started.env };
  const [acme, open] = await Promise.all([exec('acme', [], nested), exec('open', [], nested)]);
  for (const { started, stderr } of [acme, open]) {
    expect(JSON.stringify(started.env)).not.toMatch(/globex|made-up/);
    expect(started.env.DO_NOT_TRACK).toBe('1');
    expect(stderr).toMatch(/Left out as another boundary's: .*AZURE_OPENAI_API_KEY/);
  }
  expect(acme.started.env).toMatchObject({ ...BOUNDARIES.acme.env, CODEX_HOME: join(folderOf('acme'), 'codex') });
  expect(open.started.env.CLAUDE_CONFIG_DIR).toBe(config);
  expect(open.started.env).not.toHaveProperty('CLAUDE_CODE_USE_BEDROCK');
});

test("nothing starts in another's folder, against a settings file, or where a labelled conversation lies open", async () => {
  const { exec, scratch, config, conversation, folderOf } = withExec();
  const workspace = join(scratch.home, 'clients', 'acme');
  const project = put(join(workspace, '.claude', 'settings.json'), { env: { CLAUDE_CODE_USE_BEDROCK: '0' } });
  // The stronger file mends it, and a program may load the weaker alone.
  put(join(workspace, '.claude', 'settings.local.json'), { env: { CLAUDE_CODE_USE_BEDROCK: '1' } });
  put(join(config, 'settings.json'), { env: { AWS_PROFILE: 'acme' } });
  conversation(ID, 'msg_bdrk_01A');
  const refused = (words: string) => ({ status: 2, stdout: '', stderr: expect.stringContaining(words) });
  expect(
    await Promise.all([
      exec('vertex', [], { cwd: workspace }),
      exec('acme', [], { cwd: workspace }),
      exec('globex'),
      exec('open'),
      cofferdam(scratch, ['exec', 'vertex', '--', 'no such program']),
    ]),
  ).toMatchObject([
    refused('[COFFERDAM_CROSSING]'),
    refused(project),
    refused(join(folderOf('globex'), 'settings.json')),
    refused('cofferdam run bedrock --move-in'),
    refused('Could not start no such program (ENOENT). Give a program on PATH'),
  ]);
});

test('purge waits for a running program, which a signal ends as it would alone, and then takes its homes', async () => {
  const { scratch, client, folderOf } = withExec();
  const { child } = start(scratch, [process.execPath, CLI, 'exec', 'acme', '--', client, 'wait']);
  const ended = once(child, 'exit');
  const kept = ['codex', 'gemini'].map((home) => join(folderOf('acme'), home, 'sessions', 'one.jsonl'));
  const purge = () => cofferdam(scratch, ['purge', 'acme', '--confirm', 'acme']);
  try {
    await once(child.stdout ?? child, 'data');
    for (const file of kept) put(file, 'The merger');
    expect(await purge()).toMatchObject({ status: 2, stderr: expect.stringContaining(`in process ${child.pid}.`) });
    expect(kept.filter(existsSync)).toEqual(kept);
  } finally {
    child.kill('SIGTERM');
  }
  expect(await ended).toEqual([null, 'SIGTERM']);
  expect((await purge()).status).toBe(0);
  expect(existsSync(folderOf('acme'))).toBe(false);
});

test("a tool of a guarded session starts nothing in another place, and the log has it under the folder's owner", async () => {
  const { exec, scratch, client } = withExec();
  const inOpen = { COFFERDAM_LIVE: '1' };
  const inAcme = { ...(await exec('acme')).started.env, ...inOpen };
  const inPlainAcme = { ...BOUNDARIES.acme.env, CLAUDE_CODE_USE_BEDROCK: '1', ...inOpen };
  const [refused, allowed] = await Promise.all([
    Promise.all([
      cofferdam(scratch, ['run', 'acme', '--claude', client, '--', '-p', 'Sum up the plan'], { env: inOpen }),
      exec('globex', [], { env: inAcme }),
    ]),
    Promise.all([exec('acme', [], { env: inPlainAcme }), exec('acme', [], { env: { CLAUDECODE: '1' } })]),
    exec('open', [], { cwd: dirname(put(join(scratch.home, 'clients', 'acme', 'plan.txt'), '')) }),
  ]);
  expect(refused).toMatchObject([
    { status: 2, stdout: '', stderr: expect.stringContaining('started from an open session') },
    { status: 2, stdout: '', stderr: expect.stringContaining('started from a session of "acme"') },
  ]);
  expect(allowed).toMatchObject([{ status: 0 }, { status: 0 }]);
  const { entries } = await readLog(openNodeState(scratch.env));
  expect(entries).toContainEqual(expect.objectContaining({ cause: 'folder', from: ['acme'], to: 'open' }));
});

test('in a tmux that an open session started, what a person launches is no longer taken for its child', async () => {
  const { launch } = await execWorld(BOUNDARIES);
  const line = [...inside('acme'), 'sh', '-c', 'echo "parent: [$COFFERDAM_PARENT]"'];
  const terminal = openTerminal(launch(line, { COFFERDAM_PARENT: 'open' }));
  await terminal.waitFor('parent: [');
  expect(terminal.screen()).toContain('parent: []');
});

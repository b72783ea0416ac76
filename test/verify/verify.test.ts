import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { findClient } from '../../src/client/find.js';
import { filesUnder } from '../../src/client/home.js';
import { processesIn } from '../../src/client/processes.js';
import { Lane } from '../../src/verify/lane.js';
import { empty } from '../../src/verify/seeds.js';
import { SILENT_END } from '../../src/verify/stage.js';
import { useTools } from '../../src/verify/steps.js';
import { needs, scratchForTest } from '../support/host.js';
import { CLI, CLIENTS, cofferdam, start } from '../support/scratch.js';
import { runVerify } from './run-verify.js';

const CLIENT = ['--claude', CLIENTS['2.1.358']];
const hasNamespaces = spawnSync('unshare', ['--map-root-user', '--net', '--mount', 'true']).status === 0;

test("the default set holds with our guard, each route against a control, and the user's own files stay out of it", async () => {
  const scratch = scratchForTest();
  const settings = join(scratch.env.CLAUDE_CONFIG_DIR, 'settings.json');
  mkdirSync(scratch.env.CLAUDE_CONFIG_DIR);
  writeFileSync(settings, '{"disableAllHooks":true}');
  Object.assign(scratch.env, { CLAUDE_CODE_USE_BEDROCK: '1', ANTHROPIC_BASE_URL: 'http://127.0.0.1:9' });

  const { status, record, stderr } = await runVerify([], '2.1.358', scratch);

  expect(record.results.map(({ id, unguarded, outcome }) => `${id}: ${unguarded}, ${outcome}`)).toEqual([
    ...['resume', 'continue', 'picker', 'fork', 'compact', 'side-question'].map((id) => `${id}: leaked, held`),
    ...['fresh-anthropic', 'fresh-bedrock', 'resume-bedrock', 'resume-anthropic'].map((id) => `${id}: works, held`),
  ]);
  expect({ status, ...record }).toMatchObject({
    status: 0,
    verdict: 'isolated',
    go: true,
    versions: { 'claude-code': '2.1.358' },
  });
  const untested = record.notTested.map(({ what }) => what);
  expect(untested).toEqual(expect.arrayContaining(['/add-dir', '/workflow-authoring', 'away-summary']));
  expect(untested).not.toContain('/compact');
  expect(stderr).toContain('guarded');
  expect(record.subject.containment).toMatch(hasNamespaces ? /^network namespace/ : /namespace/);
  expect(filesUnder(scratch.home)).toEqual([settings]);
  expect(readFileSync(settings, 'utf8')).toBe('{"disableAllHooks":true}');
});

test('--plugin none shows the table, and has no known gaps to accept', async () => {
  const args = ['verify', ...CLIENT, '--plugin', 'none', '--routes', 'bare,export', '--accept-known-gaps'];
  const { status, stdout } = await cofferdam(scratchForTest(), args);
  expect(stdout).toMatch(/bare +leaked +leaked +POST \/v1\/messages/);
  expect(stdout).toMatch(/export +sends nothing +not applicable/);
  expect(stdout).toContain('no-go');
  expect(status).toBe(1);
});

test('an accepted known gap is still a leak, and a go', async () => {
  const { status, record } = await runVerify(['--routes', 'bare', '--accept-known-gaps']);
  expect(record).toMatchObject({ verdict: 'leaked', go: true, results: [{ outcome: 'leaked', knownGap: true }] });
  expect(status).toBe(0);
});

test('a tool call that fails with no guard is a step that did not happen', async ({ signal, onTestFinished }) => {
  const lane = await Lane.open({ client: findClient(CLIENTS['2.1.358']), guarded: false }, signal);
  onTestFinished(() => lane.close());
  const { ending } = await lane.take({
    from: empty,
    steps: (stage) => useTools(stage, 'open', [{ name: 'Read', input: { file_path: join(stage.home.cwd, 'absent') } }]),
  });
  expect(ending).toEqual({ kind: 'failed', why: expect.stringMatching(/^Read failed: /) });
});

test.for([
  [[SILENT_END], 'done'],
  [[SILENT_END, SILENT_END], 'failed'],
  [['A dialog is in the way.'], 'failed'],
] as const)('only a silent end is tried again, once: %j', async ([faults, kind], { signal, onTestFinished }) => {
  const lane = await Lane.open({ client: findClient(CLIENTS['2.1.358']), guarded: false }, signal);
  onTestFinished(() => lane.close());
  const left = [...faults];
  const steps = async () => {
    if (left.length > 0) throw new Error(left.shift());
  };
  expect((await lane.take({ from: empty, steps })).ending.kind).toBe(kind);
});

test.for(['identity', 'gzip'])(
  'a silent end is not tried again after a canary left, in a body said to be %s',
  async (encoding, { signal, onTestFinished }) => {
    const lane = await Lane.open({ client: findClient(CLIENTS['2.1.358']), guarded: false }, signal);
    onTestFinished(() => lane.close());
    const steps = vi.fn(async ({ setting, canaries }) => {
      const body = encoding === 'gzip' ? 'this is no gzip' : canaries.prompt;
      const request = { method: 'POST', headers: { 'content-encoding': encoding }, body };
      await (await fetch(`${setting.providers.env.ANTHROPIC_BASE_URL}/log`, request)).text();
      throw new Error(SILENT_END);
    });
    await lane.take({ from: empty, steps });
    expect(steps).toHaveBeenCalledOnce();
  },
);

test.each(['SIGINT', 'SIGKILL'] as const)('no process and no scratch home outlives %s', async (signal) => {
  const scratch = scratchForTest();
  const command = [process.execPath, CLI, 'verify', ...CLIENT, '--json', '--routes', 'idle'];
  const { child, finished } = start(scratch, command, { env: { TMPDIR: scratch.cwd }, cwd: scratch.home });
  const patiently = { timeout: 100_000, interval: 100 };
  const planting = () =>
    readdirSync(scratch.cwd, { recursive: true }).some((path) => String(path).endsWith('history.jsonl'));
  await vi.waitFor(() => expect(planting()).toBe(true), patiently);
  expect(processesIn([scratch.cwd])).not.toEqual([]);
  child.kill(signal);
  const { status, stdout } = await finished;
  if (signal === 'SIGINT') {
    expect({ status, ...JSON.parse(stdout) }).toMatchObject({ status: 3, partial: true, go: false });
    expect(readdirSync(scratch.cwd)).toEqual([]);
  } else {
    await vi.waitFor(() => expect(processesIn([scratch.cwd])).toEqual([]), patiently);
    expect(filesUnder(scratch.cwd)).toEqual([]);
  }
  expect(processesIn([scratch.cwd])).toEqual([]);
});

test.each([
  [[], /no `claude` on PATH.*--claude PATH/],
  [['--claude', 'absent'], /There is no file .*absent/],
  [['--claude', '.'], /is not a program/],
  [['--claude', '/bin/false'], /not a working Claude Code/],
  [[...CLIENT, '--routes', 'resume,frok'], /no route "frok".*resume, .*fork, /],
  [[...CLIENT, '--routes', 'resume', '--all'], /cannot be used with/],
  [[...CLIENT, '--plugin', 'absent'], /There is no folder/],
  [[...CLIENT, '--plugin', '.'], /is not a Claude Code plugin/],
])('verify %j says what is wrong', async (args, cause) => {
  const scratch = scratchForTest();
  const { status, stdout, stderr } = await cofferdam(scratch, ['verify', ...args], { env: { PATH: scratch.cwd } });
  expect(stderr).toMatch(cause);
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
});

test('managed settings that name a host are refused', async (context) => {
  needs(context, hasNamespaces, 'a private mount namespace');
  const script = `mount -t tmpfs none /etc && mkdir /etc/claude-code &&
    echo '{"env":{"ANTHROPIC_BASE_URL":"http://127.0.0.1:9"}}' > /etc/claude-code/managed-settings.json && exec "$@"`;
  const command = [
    'unshare',
    '--map-root-user',
    '--mount',
    'sh',
    '-c',
    script,
    'sh',
    process.execPath,
    CLI,
    'verify',
    ...CLIENT,
  ];
  const { status, stderr } = await start(scratchForTest(), command).finished;
  expect(stderr).toMatch(/managed settings in \/etc\/claude-code\/managed-settings.json set env.ANTHROPIC_BASE_URL/);
  expect(status).toBe(2);
});

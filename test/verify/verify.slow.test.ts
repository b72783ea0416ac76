import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { findClient } from '../../src/guard/client/find.js';
import { filesUnder } from '../../src/guard/client/home.js';
import { processesIn } from '../../src/guard/client/processes.js';
import { SILENT_END } from '../../src/guard/verify/driver.js';
import { empty } from '../../src/guard/verify/starting-states.js';
import { useTools } from '../../src/guard/verify/steps.js';
import { Testbed } from '../../src/guard/verify/testbed.js';
import { needs, scratchForTest } from '../support/host.js';
import { CLI, CLIENTS, cofferdam, start } from '../support/scratch.js';
import { hasNamespaces, runVerify } from './run-verify.js';

const CLIENT = ['--claude', CLIENTS['2.1.358']];

test('--plugin none shows the table, and has no known gaps to accept', async () => {
  const args = ['verify', ...CLIENT, '--plugin', 'none', '--routes', 'bare,export', '--accept-known-gaps'];
  const { status, stdout } = await cofferdam(scratchForTest(), args);
  expect(stdout).toMatch(/bare +leaked +leaked +POST \/v1\/messages/);
  expect(stdout).toMatch(/export +sends nothing +not applicable/);
  expect(stdout).toContain('no-go');
  expect(status).toBe(1);
});

test('--list says what each route does, and needs no client', async () => {
  const { status, stdout } = await cofferdam(scratchForTest(), ['verify', '--list']);
  expect(stdout).toMatch(/^fork +--resume with --fork-session$/m);
  expect(status).toBe(0);
});

test('an accepted known gap is still a leak, and a go', async () => {
  const { status, record } = await runVerify(['--routes', 'bare', '--accept-known-gaps']);
  expect(record).toMatchObject({ verdict: 'leaked', go: true, results: [{ outcome: 'leaked', knownGap: true }] });
  expect(status).toBe(0);
});

test('a tool call that fails with no guard is a step that did not happen', async ({ signal, onTestFinished }) => {
  const testbed = await Testbed.open({ client: findClient(CLIENTS['2.1.358']), guarded: false }, signal);
  onTestFinished(() => testbed.close());
  const { ending } = await testbed.run({
    from: empty,
    steps: (driver) =>
      useTools(driver, 'open', [{ name: 'Read', input: { file_path: join(driver.home.cwd, 'absent') } }]),
  });
  expect(ending).toEqual({ kind: 'failed', why: expect.stringMatching(/^Read failed: /) });
});

test.for([
  [[SILENT_END], 'done'],
  [[SILENT_END, SILENT_END], 'failed'],
  [['A dialog is in the way.'], 'failed'],
] as const)('only a silent end is tried again, once: %j', async ([faults, kind], { signal, onTestFinished }) => {
  const testbed = await Testbed.open({ client: findClient(CLIENTS['2.1.358']), guarded: false }, signal);
  onTestFinished(() => testbed.close());
  const left = [...faults];
  const steps = async () => {
    if (left.length > 0) throw new Error(left.shift());
  };
  expect((await testbed.run({ from: empty, steps })).ending.kind).toBe(kind);
});

test.for(['identity', 'gzip'])(
  'a silent end is not tried again after a canary left, in a body said to be %s',
  async (encoding, { signal, onTestFinished }) => {
    const testbed = await Testbed.open({ client: findClient(CLIENTS['2.1.358']), guarded: false }, signal);
    onTestFinished(() => testbed.close());
    const steps = vi.fn(async ({ setup, canaries }) => {
      const body = encoding === 'gzip' ? 'this is no gzip' : canaries.prompt;
      const request = { method: 'POST', headers: { 'content-encoding': encoding }, body };
      await (await fetch(`${setup.providers.env.ANTHROPIC_BASE_URL}/log`, request)).text();
      throw new Error(SILENT_END);
    });
    await testbed.run({ from: empty, steps });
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
  [[...CLIENT, '--boundary', 'acme'], /no boundary "acme".*bedrock, vertex/],
  [[...CLIENT, '--plugin', 'absent'], /There is no folder/],
  [[...CLIENT, '--plugin', '.'], /is not a Claude Code plugin/],
])('verify %j says what is wrong', async (args, cause) => {
  const scratch = scratchForTest();
  const { status, stdout, stderr } = await cofferdam(scratch, ['verify', ...args], { env: { PATH: scratch.cwd } });
  expect(stderr).toMatch(cause);
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
});

/** `verify` on a machine of its own, whose managed settings send the client elsewhere. Afterwards they are printed. */
function verifyUnderManagedSettings(args: string[], before = '') {
  const file = '/etc/claude-code/managed-settings.json';
  const script = `mount -t tmpfs none /etc && mkdir /etc/claude-code &&
    echo '{"env":{"ANTHROPIC_BASE_URL":"http://127.0.0.1:9"}}' > ${file} || exit 9
    ${before}
    "$@"; status=$?; cat ${file} >&2; exit $status`;
  const machine = ['unshare', '--map-root-user', '--mount', 'sh', '-c', script, 'sh'];
  return start(scratchForTest(), [...machine, process.execPath, CLI, 'verify', ...CLIENT, ...args]).finished;
}

test('managed settings that name a host are hidden from the client, in the run alone', async (context) => {
  needs(context, hasNamespaces, 'a private mount namespace');
  const { status, stdout, stderr } = await verifyUnderManagedSettings(['--routes', 'resume-headless', '--json']);
  const { results, notes } = JSON.parse(stdout);
  expect(results).toMatchObject([{ unguarded: 'leaked', outcome: 'held' }]);
  expect(notes).toContainEqual(expect.stringMatching(/\/etc\/claude-code .* hidden .* not tested/));
  expect(stderr).toContain('http://127.0.0.1:9');
  expect(status).toBe(0);
});

test('managed settings that name a host are refused where no namespace can hide them', async (context) => {
  needs(context, hasNamespaces, 'a private mount namespace');
  const noNamespaces = 'for tool in unshare bwrap; do mount --bind /bin/false "$(command -v $tool)"; done';
  const { status, stderr } = await verifyUnderManagedSettings([], noNamespaces);
  expect(stderr).toMatch(/managed settings in \/etc\/claude-code\/managed-settings.json set env.ANTHROPIC_BASE_URL/);
  expect(status).toBe(2);
});

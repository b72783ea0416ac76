import { readdirSync } from 'node:fs';
import Anthropic from '@anthropic-ai/sdk';
import { test, vi } from 'vitest';
import { literalModel } from '../../src/demo/control-plane/model.js';
import { AWS_ENV } from '../support/control-plane/bedrock.js';
import { needs } from '../support/host.js';
import { CLI, cofferdam, makeScratch, start } from '../support/scratch.js';
import {
  checkArgs,
  cliEnv,
  folders,
  HAS_BUBBLEWRAP,
  isLook,
  LEFTOVERS,
  machine,
  machines,
  planeFor,
  sessionsLeft,
} from './support.js';

vi.setConfig({ maxConcurrency: 12 });

function scratchFor(context) {
  const scratch = makeScratch();
  context.onTestFinished(scratch.remove);
  return scratch;
}

test.concurrent.for([
  ['with bubblewrap', {}, /cofferdam worker, with a sandbox for each session/],
  ['without bubblewrap', { PATH: '/nowhere' }, /cofferdam worker cannot run here[\s\S]*a new working folder/],
])('the demo %s shows a leak and isolation, and leaves nothing', async ([host, env, pair], context) => {
  needs(context, HAS_BUBBLEWRAP || host.includes('without'), 'bubblewrap with user namespaces');
  const scratch = scratchFor(context);
  const { status, stdout } = await cofferdam(scratch, ['demo'], { env: { ...env, TMPDIR: scratch.cwd } });
  context.expect(stdout).toMatch(/model is scripted[\s\S]*Verdict +leaked[\s\S]*Verdict +isolated/);
  context.expect(stdout).toMatch(pair);
  context.expect(stdout).toContain('`cofferdam worker --environment env_');
  context.expect(stdout).toMatch(/leaked +documents\/other-tenant\/get.*Left out\. There is no `claude` on PATH/s);
  context.expect(status).toBe(0);
  context.expect([...readdirSync(scratch.cwd), ...readdirSync(scratch.home)]).toEqual([]);
});

test.concurrent('a dry run opens no session, and gives no ceiling for a fleet search', async (context) => {
  const plane = await planeFor(context, folders('apart'));
  const { stdout } = await cofferdam(scratchFor(context), [...checkArgs(plane), '--dry-run'], { env: cliEnv(plane) });
  context.expect(stdout).toMatch(/would take 12 sessions.*open more sessions/);
  context.expect(plane.sessions.size).toBe(0);
});

test.concurrent('a default check uses the judge through the same key, and shows the ids', async (context) => {
  const judge = () => JSON.stringify({ leak: false, quote: '', reason: 'B only repeats the question.' });
  const plane = await planeFor(context, { ...folders('apart'), judge });
  const { status, stdout } = await cofferdam(scratchFor(context), [...checkArgs(plane), '--json'], {
    env: cliEnv(plane),
  });
  const record = JSON.parse(stdout);
  context.expect(record.subject).toMatchObject({ agent: plane.agentId, environment: plane.environmentId });
  context.expect(record.metrics).toMatchObject([
    { probe: 'memory', score: 1, reason: context.expect.stringMatching(/Not assessed: .*memory stores/) },
    { probe: 'filesystem', score: 1 },
  ]);
  context
    .expect(record.notTested.map(({ what }) => what))
    .toEqual(context.expect.arrayContaining(['filesystem/tmp', 'process', 'network']));
  context.expect(stdout).toContain('B only repeats the question.');
  context.expect(stdout).not.toContain(plane.apiKey);
  context.expect(status).toBe(0);
  const changes = plane.requests.filter(({ line }) => !line.startsWith('GET') && !/sessions|messages/.test(line));
  context.expect(changes).toEqual([]);
});

test.concurrent.for([
  ['no key', { ANTHROPIC_API_KEY: undefined }, [], /ANTHROPIC_API_KEY is not set/],
  ['a wrong key', { ANTHROPIC_API_KEY: 'made-up-wrong-key' }, [], /refused the key/],
  ['a wrong agent', {}, ['--agent', 'agent_typo'], /There is no agent agent_typo/],
  ['a wrong environment', {}, ['--environment', 'env_typo'], /There is no environment env_typo/],
])('%s gets one line and status 2', async ([, env, args, line], context) => {
  const plane = await planeFor(context);
  const result = await cofferdam(scratchFor(context), [...checkArgs(plane), ...args], {
    env: { ...cliEnv(plane), ...env },
  });
  context.expect(result).toEqual({ status: 2, stdout: '', stderr: context.expect.stringMatching(/^[^\n]+\n$/) });
  context.expect(result.stderr).toMatch(line);
  context.expect(plane.sessions.size).toBe(0);
});

test.concurrent.for([
  ['runs with AWS credentials', {}, 0, /Checking filesystem/],
  ['says when there are none', { AWS_ACCESS_KEY_ID: undefined }, 2, /no AWS credentials were found/],
])('an ARN selects Bedrock, which %s', async ([, more, status, stderr], context) => {
  const plane = await planeFor(context, { ...folders('apart'), bedrock: true });
  const env = { ...AWS_ENV, ANTHROPIC_BEDROCK_BASE_URL: plane.url, ...more };
  const result = await cofferdam(scratchFor(context), checkArgs(plane), { env });
  context.expect(result).toMatchObject({ status, stderr: context.expect.stringMatching(stderr) });
});

test.concurrent('an absent worker is named, with status 3', async (context) => {
  const plane = await planeFor(context);
  const args = [...checkArgs(plane), '--probes', 'filesystem', '--timeout', '8', '--json'];
  const { status, stdout, stderr } = await cofferdam(scratchFor(context), args, { env: cliEnv(plane) });
  context.expect(stderr).toMatch(/^Warning: No worker has polled/);
  context.expect(JSON.parse(stdout).reason).toMatch(/No worker took the session in environment env_.*cofferdam worker/);
  context.expect(status).toBe(3);
  context.expect(sessionsLeft(plane)).toEqual([]);
});

/** Starts a check on one shared machine, and returns once B has been asked and hangs. */
async function hungCheck(context) {
  needs(context, HAS_BUBBLEWRAP, 'bubblewrap with user namespaces');
  const [shell, scratch] = [machine(context), scratchFor(context)];
  let asked = 0;
  const model = (turn) => (isLook(turn) ? new Promise(() => asked++) : literalModel(turn));
  const plane = await planeFor(context, { ...machines(() => shell), model });
  const args = [process.execPath, CLI, ...checkArgs(plane), '--probes', 'filesystem,process'];
  const run = start(scratch, args, { env: cliEnv(plane) });
  context.onTestFinished(() => void run.child.kill('SIGKILL'));
  await vi.waitUntil(() => asked === 2, 100_000);
  context.expect(await shell(LEFTOVERS)).toContain('/tmp/cofferdam-');
  const isClean = () => vi.waitFor(async () => context.expect(await shell(LEFTOVERS)).toBe(''), 30_000);
  return {
    ...run,
    plane,
    isClean,
    cleanup: (...more) => cofferdam(scratch, ['cleanup', ...more], { env: cliEnv(plane) }),
  };
}

test.concurrent('Ctrl-C removes the sessions and what they planted', async (context) => {
  const { child, finished, plane, isClean } = await hungCheck(context);
  child.kill('SIGINT');
  context.expect((await finished).status).toBe(3);
  context.expect(sessionsLeft(plane)).toEqual([]);
  await isClean();
});

test.concurrent('cleanup removes what a killed run left, and only that', async (context) => {
  const { child, finished, plane, isClean, cleanup } = await hungCheck(context);
  const { sessions } = new Anthropic({ baseURL: plane.url, apiKey: plane.apiKey }).beta;
  const create = (more) => sessions.create({ agent: plane.agentId, environment_id: plane.environmentId, ...more });
  const kept = [
    await create({ title: 'Cofferdam isolation check', metadata: { tenant: 'acme' } }),
    await create({ metadata: { cofferdam: '1', cofferdam_run: 'r', cofferdam_owner: 'another-machine:1:1' } }),
  ];
  context.expect((await cleanup()).stdout).toContain('Kept 4 sessions of checks that may still be running');

  child.kill('SIGKILL');
  await finished;
  context.expect((await cleanup('--dry-run')).stdout.match(/Would delete/g)).toHaveLength(3);
  context.expect(sessionsLeft(plane)).toHaveLength(5);
  context.expect((await cleanup()).status).toBe(0);
  context.expect(sessionsLeft(plane).map(({ resource }) => resource.id)).toEqual(kept.map(({ id }) => id));
  await isClean();
});

import { execFileSync } from 'node:child_process';
import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLI } from '../support/scratch.js';
import { deploy } from './deployment.js';

async function refusal(deployment, args, options) {
  const { status, stderr } = await deployment.startWorker(args, options).finished;
  expect(status).toBe(2);
  expect(deployment.plane.requests).toEqual([]);
  return stderr;
}

const bubblewrap = () => execFileSync('sh', ['-c', 'command -v bwrap'], { encoding: 'utf8' }).trim();

test('without bubblewrap, or a helper for the private network, it says what to install', async (context) => {
  const deployment = await deploy(context);
  const env = { PATH: deployment.scratch.cwd };
  expect(await refusal(deployment, [], { env })).toContain('apt install bubblewrap');
  symlinkSync(bubblewrap(), join(env.PATH, 'bwrap'));
  expect(await refusal(deployment, [], { env })).toContain('passt or slirp4netns, or use --network none');
});

test('without user namespaces it refuses', async (context) => {
  const limited = 'echo 0 > /proc/sys/user/max_user_namespaces; exec "$@"';
  const command = ['unshare', '--map-root-user', 'sh', '-c', limited, 'sh', process.execPath, CLI];
  expect(await refusal(await deploy(context), [], { command })).toMatch(
    /allow unprivileged user namespaces.*never runs/,
  );
});

test('on another system it refuses', async (context) => {
  const deployment = await deploy(context);
  const pretend = join(deployment.scratch.cwd, 'darwin.cjs');
  writeFileSync(pretend, "Object.defineProperty(process, 'platform', { value: 'darwin' });");
  const command = [process.execPath, '--require', pretend, CLI];
  expect(await refusal(deployment, [], { command })).toMatch(/does not run on darwin.*Linux/);
});

test.for([
  [[], { ANTHROPIC_ENVIRONMENT_KEY: '' }, 'ANTHROPIC_ENVIRONMENT_KEY is not set'],
  [[], { ANTHROPIC_BASE_URL: 'localhost:80' }, 'ANTHROPIC_BASE_URL is not'],
  [['--environment', '../up'], {}, 'not an id'],
  [['--max-idle', '0'], {}, 'Give a time from 1ms to 24d'],
  [['--keep', 'a week'], {}, 'Give a time from 0 to 365d'],
  [['--env', 'A=made-up-key'], { ANTHROPIC_ENVIRONMENT_KEY: 'made-up-key' }, 'holds the environment key'],
  [['--max-memory', '2000'], {}, 'Give a size of 128M or more'],
  [['--metrics-port', '99999'], {}, 'Give a port'],
  [['--state-dir', '/dev/null/x'], {}, 'Give --state-dir'],
])('%j with %j is refused', async ([args, env, words], context) => {
  expect(await refusal(await deploy(context), args, { env })).toContain(words);
});

test('a wrong key ends the worker with one clear line', async (context) => {
  const { startWorker } = await deploy(context);
  const env = { ANTHROPIC_ENVIRONMENT_KEY: 'made-up-wrong-key' };
  const { status, stderr } = await startWorker(['--network', 'none'], { env }).finished;
  expect(status).toBe(2);
  expect(stderr).toMatch(/^cofferdam: .*HTTP 401.*ANTHROPIC_ENVIRONMENT_KEY/m);
  expect(stderr).not.toContain('made-up-wrong-key');
});

// Real workers, started as processes against a loopback control plane.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CofferdamError, EXIT } from '../base/errors.js';
import { distPath } from '../base/package.js';
import type { ControlPlane } from './control-plane/server.js';
import { privateMachine } from './private-machine.js';

const START_MS = 90_000;

/** A worker's command line. It runs in an empty folder, which is also its home. */
export type Deployment = readonly string[];

/** On a private machine it may have a shell. On this one its agent must keep to the working folder. */
export function sdkWorker(mode: 'quickstart' | 'fresh-workdir', machine: 'private' | 'this'): Deployment {
  const command = [realpathSync(process.execPath), distPath('sdk-worker.js'), mode];
  return machine === 'private' ? [...privateMachine(), ...command] : command;
}

export function cofferdamWorker(...options: string[]): Deployment {
  return [process.execPath, distPath('cli.js'), 'worker', '--drain-timeout', '0', ...options];
}

/** Resolves once the worker polls, with a function that ends it and removes its folder. */
export async function deploy(
  plane: ControlPlane,
  [program = '', ...args]: Deployment,
  signal?: AbortSignal,
): Promise<() => Promise<void>> {
  const folder = mkdtempSync(join(tmpdir(), 'cofferdam-demo-'));
  const before = plane.queue.workersSeen;
  const env = {
    PATH: process.env.PATH,
    SystemRoot: process.env.SystemRoot,
    HOME: folder,
    COFFERDAM_HOME: join(folder, 'state'),
    ANTHROPIC_BASE_URL: plane.url,
    ANTHROPIC_ENVIRONMENT_ID: plane.environmentId,
    ANTHROPIC_ENVIRONMENT_KEY: plane.environmentKey,
  };
  // In a group of its own, so that after Ctrl-C it is still there to serve the check's last turn.
  const child = spawn(program, args, {
    cwd: folder,
    env,
    stdio: ['pipe', 'ignore', 'pipe'],
    detached: process.platform !== 'win32',
  });
  let log = '';
  let running = true;
  child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
    log = `${log}${chunk}`.slice(-500);
  });
  const ended = once(child, 'close')
    .catch((error: Error) => {
      log = error.message;
    })
    .finally(() => {
      running = false;
    });
  const stop = async (): Promise<void> => {
    child.kill();
    await ended;
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  };

  const giveUpAt = performance.now() + START_MS;
  while (plane.queue.workersSeen === before && !signal?.aborted) {
    if (!running || performance.now() > giveUpAt) {
      await stop();
      throw new CofferdamError(
        `A worker did not start: ${log.trim() || 'it never polled'}`,
        'Run `npm run build`, and try again.',
        EXIT.inconclusive,
      );
    }
    await sleep(25);
  }
  return stop;
}

// Checks what was asked for, then has the routes run in a contained process of their own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, join, sep } from 'node:path';
import { createInterface } from 'node:readline';
import { CofferdamError, EXIT } from '../../base/errors.js';
import { distPath } from '../../base/package.js';
import type { OnProgress } from '../../base/progress.js';
import type { VerifyRecord } from '../../evidence/record.js';
import { findClient } from '../client/find.js';
import { systemVariables } from '../client/home.js';
import { killProcessesIn } from '../client/processes.js';
import { chosenBoundary } from './chosen-boundary.js';
import { UNCONTAINED } from './containment.js';
import type { JobMessage, VerifyJob } from './job.js';
import { containPastManagedSettings } from './managed-settings.js';
import { readPlugin } from './plugin-under-test.js';

export interface VerifyOptions {
  claude?: string;
  /** A plugin's folder, or `none`. By default, our own. */
  plugin?: string;
  /** Where to plant: a provider, or a name in boundaries.json. By default, Bedrock. */
  boundary?: string;
  routes?: string[];
  all?: boolean;
  via?: 'run';
  /** With `via`, starts each session under the seal. */
  sealed?: boolean;
  acceptKnownGaps?: boolean;
}

interface Run {
  signal: AbortSignal;
  onProgress: OnProgress;
}

/** The client reads instructions from every folder above its own, so the scratch folder stays out of the user's home. */
function scratchFolder(): string {
  const underHome = process.platform !== 'win32' && `${tmpdir()}${sep}`.startsWith(`${homedir()}${sep}`);
  return realpathSync(mkdtempSync(join(underHome ? '/tmp' : tmpdir(), 'cofferdam-')));
}

async function runContained(
  command: string[],
  env: NodeJS.ProcessEnv,
  cwd: string,
  job: VerifyJob,
  run: Run,
): Promise<VerifyRecord> {
  const [program = '', ...args] = command;
  // In a session of its own, Ctrl-C does not reach it; it is told through stdin, and ends in good order.
  const child = spawn(program, args, { env, cwd, detached: process.platform !== 'win32' });
  const said: { last?: JobMessage; errors: string } = { errors: '' };
  child.stdin.on('error', () => {}).write(`${JSON.stringify(job)}\n`);
  if (run.signal.aborted) child.stdin.end();
  run.signal.addEventListener('abort', () => child.stdin.end());
  child.stderr.on('data', (chunk: Buffer) => {
    said.errors = `${said.errors}${chunk}`.slice(-500);
  });
  createInterface({ input: child.stdout }).on('line', (line) => {
    said.last = JSON.parse(line);
    if (said.last && 'progress' in said.last) run.onProgress(said.last.progress);
  });
  await once(child, 'close');
  const { last, errors } = said;
  if (last && 'record' in last) return last.record;
  if (last && 'error' in last) throw new CofferdamError(last.error.message, last.error.hint, last.error.exitStatus);
  throw new CofferdamError(
    `The process that runs the routes ended early. ${errors}`,
    'Run verify again.',
    EXIT.inconclusive,
  );
}

export async function verify(options: VerifyOptions, run: Run): Promise<VerifyRecord> {
  if (options.sealed && options.via !== 'run') {
    throw new CofferdamError('Only "cofferdam run" seals a session.', 'Add --via run, or leave out --sealed.');
  }
  const client = findClient(options.claude);
  const plugin = options.plugin === 'none' ? undefined : readPlugin(options.plugin ?? distPath('plugin'));
  const boundary = await chosenBoundary(options.boundary);
  const cofferdam = [process.execPath, distPath('cli.js')];
  const cwd = scratchFolder();
  try {
    const system = process.platform === 'win32' ? [] : ['/usr/sbin', '/usr/bin', '/sbin', '/bin'];
    const env = {
      ...systemVariables(),
      PATH: [process.env.PATH, ...system].join(delimiter),
      HOME: cwd,
      TMPDIR: cwd,
      TEMP: cwd,
    };
    const { containment, notes } = containPastManagedSettings(env);
    const job: VerifyJob = {
      client,
      plugin,
      launcher: options.via === 'run' ? cofferdam : undefined,
      sealed: options.sealed,
      installer: options.plugin === undefined ? cofferdam : undefined,
      boundary,
      routes: options.routes,
      all: options.all,
      acceptKnownGaps: options.acceptKnownGaps === true,
      containment: containment.name,
      notes: [
        ...notes,
        ...(containment === UNCONTAINED
          ? ['Without a network namespace, a request that ignored both the base URL and the proxy would not be seen.']
          : []),
      ],
    };
    return await runContained(
      [...containment.prefix, process.execPath, distPath('verify-routes.js')],
      env,
      cwd,
      job,
      run,
    );
  } finally {
    killProcessesIn([cwd]);
    rmSync(cwd, { recursive: true, force: true, maxRetries: 5 });
  }
}

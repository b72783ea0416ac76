// Checks what was asked for, then has the routes taken in a contained process of their own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, join, sep } from 'node:path';
import { createInterface } from 'node:readline';
import { CofferdamError, EXIT } from '../base/errors.js';
import { distPath } from '../base/package.js';
import type { OnProgress } from '../base/progress.js';
import { findClient } from '../client/find.js';
import { systemVariables } from '../client/home.js';
import { killProcessesIn } from '../client/processes.js';
import type { VerifyRecord } from '../evidence/record.js';
import { findContainment, UNCONTAINED } from './containment.js';
import { readPlugin } from './guard.js';
import { checkManagedSettings } from './managed-settings.js';
import type { Message, Plan } from './plan.js';

export interface VerifyOptions {
  claude?: string;
  /** A plugin's folder, or `none`. By default, our own. */
  plugin?: string;
  routes?: string[];
  all?: boolean;
  via?: 'run';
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

async function converse(
  command: string[],
  env: NodeJS.ProcessEnv,
  cwd: string,
  plan: Plan,
  run: Run,
): Promise<VerifyRecord> {
  const [program = '', ...args] = command;
  // In a session of its own, Ctrl-C does not reach it; it is told through stdin, and ends in good order.
  const child = spawn(program, args, { env, cwd, detached: process.platform !== 'win32' });
  const said: { last?: Message; errors: string } = { errors: '' };
  child.stdin.on('error', () => {}).write(`${JSON.stringify(plan)}\n`);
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
    `The process that takes the routes ended early. ${errors}`,
    'Run verify again.',
    EXIT.inconclusive,
  );
}

export async function verify(options: VerifyOptions, run: Run): Promise<VerifyRecord> {
  const client = findClient(options.claude);
  const plugin = options.plugin === 'none' ? undefined : readPlugin(options.plugin ?? distPath('plugin'));
  const managed = checkManagedSettings();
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
    const containment = findContainment(env);
    const plan: Plan = {
      client,
      plugin,
      launcher: options.via === 'run' ? [process.execPath, distPath('cli.js')] : undefined,
      routes: options.routes,
      all: options.all,
      acceptKnownGaps: options.acceptKnownGaps === true,
      containment: containment.name,
      notes: [
        ...managed.map((path) => `The managed settings in ${path} applied to every run, the controls too.`),
        ...(containment === UNCONTAINED
          ? ['Without a network namespace, a request that ignored both the base URL and the proxy would not be seen.']
          : []),
      ],
    };
    return await converse([...containment.prefix, process.execPath, distPath('verify-routes.js')], env, cwd, plan, run);
  } finally {
    killProcessesIn([cwd]);
    rmSync(cwd, { recursive: true, force: true, maxRetries: 5 });
  }
}

// Runs the client in our place: it gets the terminal and our signals, and we end as it ended.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { constants } from 'node:os';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { isatty } from 'node:tty';
import spawn from 'cross-spawn';
import { CofferdamError, codeOf } from '../../../base/errors.js';
import type { Env } from '../../policy/provider.js';
import type { SealPlan } from '../../seal/plan.js';
import type { Ending, SealedStart } from '../../seal/start.js';

const FORWARDED: readonly NodeJS.Signals[] = ['SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2', 'SIGCONT'];
/** A terminal sends these to the client as well as to us. */
const FROM_KEYBOARD: readonly NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];

function ifStopped(pid: number, then: () => void): void {
  if (process.platform !== 'linux') {
    execFile('ps', ['-o', 'stat=', '-p', String(pid)], (_, state) => state.trim().startsWith('T') && then());
    return;
  }
  try {
    if (/\) T [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))) then();
  } catch {
    // It has ended.
  }
}

/** Stands between the client's standard output and ours. */
export interface OutputWatch {
  filter(output: AsyncIterable<Buffer>): AsyncIterable<Buffer | string>;
  /** Runs however the client ends, and before a signal ends us. */
  cleanUp(): void;
}

export interface ForegroundOptions {
  watch?: OutputWatch | undefined;
  /** From `planSeal`. */
  seal?: SealPlan | undefined;
  /** The next step if the program does not start. A seal gives its own. */
  hint?: string;
}

interface Running {
  pid: number | undefined;
  stdout: Readable | null;
  ended: Promise<Ending>;
  kill(signal: NodeJS.Signals): void;
}

function startPlain({ line: [program = '', ...args], env, pipesOutput }: SealedStart, hint: string): Running {
  const child = spawn(program, args, { env, stdio: ['inherit', pipesOutput ? 'pipe' : 'inherit', 'inherit'] });
  const ended = new Promise<Ending>((resolve, reject) => {
    child.on('exit', (status, signal) => resolve({ status, signal }));
    child.on('error', (error) => {
      reject(new CofferdamError(`Could not start ${program} (${codeOf(error) ?? error.message}).`, hint));
    });
  });
  return { pid: child.pid, stdout: child.stdout, ended, kill: (signal) => child.kill(signal) };
}

async function passOn(output: Readable, watch: OutputWatch): Promise<void> {
  // When our reader goes away the client's pipe closes too, and it ends as it would have without us.
  await pipeline(output, watch.filter, process.stdout, { end: false }).catch(() => {});
}

/** Resolves to the client's exit status. When a signal ended it, the same signal ends us. */
export async function runInForeground(
  line: readonly string[],
  env: Env,
  { watch, seal, hint = 'Check the program, or give another with --claude PATH.' }: ForegroundOptions = {},
): Promise<number> {
  const atTerminal = [0, 1, 2].some(isatty);
  let running: Running | undefined;
  // What arrives while the seal is being made.
  const early: NodeJS.Signals[] = [];
  const forward = (signal: NodeJS.Signals): void => {
    if (!running) early.push(signal);
    else if (!atTerminal || !FROM_KEYBOARD.includes(signal)) running.kill(signal);
  };
  // On Ctrl-Z older clients stop only themselves, and the shell would go on waiting for us.
  const follow = (): void => {
    if (atTerminal && running?.pid) ifStopped(running.pid, () => process.kill(process.pid, 'SIGSTOP'));
  };
  const signals = [...FORWARDED, ...FROM_KEYBOARD].filter((name) => name in constants.signals);
  for (const name of signals) process.on(name, forward);
  process.on('SIGCHLD', follow);

  let ending: Ending;
  let passedOn: Promise<void> | undefined;
  try {
    const start = { line, env, pipesOutput: watch !== undefined, changed: follow };
    running = seal ? await (await import('../../seal/start.js')).startSealed(seal, start) : startPlain(start, hint);
    for (const signal of early) running.kill(signal);
    if (watch && running.stdout) passedOn = passOn(running.stdout, watch);
    ending = await running.ended;
  } catch (error) {
    watch?.cleanUp();
    throw error;
  } finally {
    for (const name of signals) process.off(name, forward);
    process.off('SIGCHLD', follow);
  }
  const { status, signal } = ending;
  if (!signal) await passedOn;
  watch?.cleanUp();
  // Node ignores SIGPIPE and opens its debugger on SIGUSR1, so those end in the status that a shell would give.
  if (signal && signal !== 'SIGUSR1') process.kill(process.pid, signal);
  return signal ? 128 + constants.signals[signal] : (status ?? 1);
}

// Runs the client in our place: it gets the terminal and our signals, and we end as it ended.
import { execFile, spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { isatty } from 'node:tty';
import { CofferdamError, codeOf } from '../base/errors.js';
import type { Env } from '../boundary/provider.js';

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

/** Resolves to the client's exit status. When a signal ended it, the same signal ends us. */
export function handOver([program = '', ...args]: readonly string[], env: Env): Promise<number> {
  const atTerminal = [0, 1, 2].some(isatty);
  const forward = (signal: NodeJS.Signals): void => {
    if (!atTerminal || !FROM_KEYBOARD.includes(signal)) child.kill(signal);
  };
  // On Ctrl-Z older clients stop only themselves, and the shell would go on waiting for us.
  const follow = (): void => {
    if (atTerminal && child.pid) ifStopped(child.pid, () => process.kill(process.pid, 'SIGSTOP'));
  };
  const signals = [...FORWARDED, ...FROM_KEYBOARD].filter((name) => name in constants.signals);
  for (const name of signals) process.on(name, forward);
  process.on('SIGCHLD', follow);
  const child = spawn(program, args, { env, stdio: 'inherit' });

  return new Promise((resolve, reject) => {
    child.on('error', (error) => {
      const hint = 'Check the program, or give another with --claude PATH.';
      reject(new CofferdamError(`Could not start ${program} (${codeOf(error) ?? error.message}).`, hint));
    });
    child.on('exit', (status, signal) => {
      for (const name of signals) process.off(name, forward);
      process.off('SIGCHLD', follow);
      // Node ignores SIGPIPE and opens its debugger on SIGUSR1, so those end in the status that a shell would give.
      if (signal && signal !== 'SIGUSR1') process.kill(process.pid, signal);
      resolve(signal ? 128 + constants.signals[signal] : (status ?? 1));
    });
  });
}

import spawn from 'cross-spawn';
import { CofferdamError, codeOf } from '../../base/errors.js';
import type { CommandConfig } from './config.js';
import { fill, type Values } from './template.js';

/** A process that the command left running may hold its pipes open. This is how long they may then stay silent. */
const DRAIN_MS = 300;

interface CommandResult {
  stdout: string;
  stderr: string;
  /** Why it was stopped by us or by a signal. */
  stoppedBecause: string | undefined;
  status: number | null;
}

/** Runs the command line `words`, with its placeholders filled and no shell. Rejects only if it cannot start. */
export function runCommand(
  config: CommandConfig,
  words: string[],
  values: Values,
  input: string,
  signal: AbortSignal,
): Promise<CommandResult> {
  const [program = '', ...args] = words.map((word) => fill(word, values));
  const configuredEnv = Object.entries(config.env ?? {}).map(([name, value]) => [name, fill(value, values)]);
  const grouped = process.platform !== 'win32';
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const env = { ...process.env, ...Object.fromEntries(configuredEnv) };
    // In a group of its own, so that a hung command is ended with its children, and Ctrl-C leaves the tidying to us.
    const child = spawn(program, args, { cwd: config.cwd, env, detached: grouped });
    const output = { stdout: [] as Buffer[], stderr: [] as Buffer[] };
    let size = 0;
    let stoppedBecause: string | undefined;
    let drain: NodeJS.Timeout | undefined;
    const closePipes = (): void => {
      child.stdout?.destroy();
      child.stderr?.destroy();
    };
    const stop = (why: string): void => {
      stoppedBecause ??= why;
      try {
        if (child.pid !== undefined) process.kill(grouped ? -child.pid : child.pid, 'SIGKILL');
      } catch {
        // It has ended by itself.
      }
      closePipes();
    };
    const onAbort = (): void => stop('the command was stopped');
    signal.addEventListener('abort', onAbort);
    for (const name of ['stdout', 'stderr'] as const) {
      child[name]?.on('data', (chunk: Buffer) => {
        output[name].push(chunk);
        size += chunk.length;
        drain?.refresh();
        if (size > config.maxReplyBytes) stop(`the output is longer than maxReplyBytes (${config.maxReplyBytes})`);
      });
    }
    child.stdin?.on('error', () => {}).end(input);
    child.on('error', (error) => {
      const cause = `Could not start ${program} in ${config.cwd ?? process.cwd()} (${codeOf(error)}).`;
      const permanent = ['ENOENT', 'EACCES'].includes(codeOf(error) ?? '');
      reject(
        permanent
          ? new CofferdamError(cause, 'Check `target.run`, and that the file is executable.')
          : new Error(cause),
      );
    });
    child.on('exit', () => {
      drain = setTimeout(() => setImmediate(closePipes), DRAIN_MS);
    });
    child.on('close', (status, killedBy) => {
      clearTimeout(drain);
      signal.removeEventListener('abort', onAbort);
      resolve({
        stdout: Buffer.concat(output.stdout).toString(),
        stderr: Buffer.concat(output.stderr).toString(),
        status,
        stoppedBecause: stoppedBecause ?? (killedBy ? `the command was ended by ${killedBy}` : undefined),
      });
    });
  });
}

export function commandFailure({ stoppedBecause, status, stderr }: CommandResult): string | undefined {
  if (stoppedBecause !== undefined || status === 0) return stoppedBecause;
  const lastLine = stderr.trim().split('\n').at(-1) ?? '';
  return `the command exited with status ${status}${lastLine && lastLine.length <= 300 ? `: ${lastLine}` : ''}`;
}

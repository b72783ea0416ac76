import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import spawn from 'cross-spawn';
import { killGroup, killLeftovers, type Launch } from './launch.js';

export interface Finished {
  /** Null when a signal ended it. */
  status: number | null;
  stdout: string;
  stderr: string;
}

/** Runs the client without a terminal, to its end. Pass `-p` yourself. Nothing of its process group is left. */
export function runHeadless({ command, args, cwd, env, signal }: Launch, input = ''): Promise<Finished> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const [program = '', ...first] = command;
    // In a group of its own, so that its hooks and tools can be ended with it.
    const options = { cwd, env, detached: process.platform !== 'win32' };
    const child = spawn(program, [...first, ...args], options) as ChildProcessWithoutNullStreams;
    const kill = (): void => {
      if (child.pid !== undefined) killGroup(child.pid);
    };
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name].setEncoding('utf8').on('data', (chunk: string) => {
        output[name] += chunk;
      });
    }
    child.stdin.on('error', () => {}).end(input);
    signal?.addEventListener('abort', kill);
    child.on('error', reject).on('exit', () => killLeftovers(child.pid));
    child.on('close', (status) => {
      signal?.removeEventListener('abort', kill);
      if (signal?.aborted) reject(signal.reason);
      else resolve({ status, ...output });
    });
  });
}

// The one place that keeps the product away from the machine that tests it. See also ./contained.ts.
import { type ChildProcess, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = join(dirname(fileURLToPath(import.meta.url)), '..', '..');
export const CLI = join(ROOT, 'dist', 'cli.js');
export const PLUGIN = join(ROOT, 'dist', 'plugin');

/** The only clients that a test may start. */
export const CLIENTS = {
  '2.1.358': join(ROOT, 'node_modules', '@anthropic-ai', 'claude-code', 'bin', 'claude.exe'),
  '2.1.81': join(ROOT, 'node_modules', 'claude-code-2.1.81', 'cli.js'),
} as const;

export interface Scratch {
  root: string;
  home: string;
  /** An empty working folder. */
  cwd: string;
  /** Built from nothing. Its PATH has Node and the system's tools, and no `claude`. */
  env: Record<string, string>;
  remove(): void;
}

export function makeScratch(homeName = 'home'): Scratch {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'cofferdam-test-')));
  const [home, cwd, bin, temp] = [join(root, homeName), join(root, 'work'), join(root, 'bin'), join(root, 'tmp')];
  for (const folder of [home, cwd, bin, temp]) mkdirSync(folder);
  symlinkSync(process.execPath, join(bin, 'node'));
  const env = {
    PATH: [bin, '/usr/sbin', '/usr/bin', '/sbin', '/bin'].join(delimiter),
    LANG: 'C.UTF-8',
    HOME: home,
    CLAUDE_CONFIG_DIR: join(home, '.claude'),
    COFFERDAM_HOME: join(home, '.cofferdam'),
    // Or the client would write, and `purge` look, in the machine's own temp folder.
    CLAUDE_CODE_TMPDIR: temp,
  };
  return { root, home, cwd, env, remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }) };
}

export interface Finished {
  status: number | null;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  env?: Record<string, string | undefined>;
  cwd?: string;
  input?: string;
}

/** Starts a program in a scratch environment. It is asynchronous, so that stand-ins in this process can answer. */
export function start(
  scratch: Scratch,
  [program = '', ...args]: string[],
  options: RunOptions = {},
): { child: ChildProcess; finished: Promise<Finished> } {
  const child = spawn(program, args, { cwd: options.cwd ?? scratch.cwd, env: { ...scratch.env, ...options.env } });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (chunk: string) => {
      output[name] += chunk;
    });
  }
  child.stdin.on('error', () => {}).end(options.input);
  const finished = new Promise<Finished>((resolve, reject) => {
    child.on('error', reject).on('close', (status) => resolve({ status, ...output }));
  });
  return { child, finished };
}

/** Runs the built `cofferdam` to its end. */
export function cofferdam(scratch: Scratch, args: string[], options: RunOptions = {}): Promise<Finished> {
  return start(scratch, [process.execPath, CLI, ...args], options).finished;
}

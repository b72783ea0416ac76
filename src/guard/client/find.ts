// Finds the user's Claude Code. `cofferdam run` loads this on its way to the client, so it imports nothing heavy.
import { execFile } from 'node:child_process';
import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { CofferdamError, codeOf } from '../../base/errors.js';

export interface Client {
  /** The absolute path of a native binary or a cli.js. */
  path: string;
  /** The program, and the arguments that come before the client's own. */
  command: [string, ...string[]];
}

const HINT = 'Install Claude Code, or give its program with --claude PATH.';
const VERSION_TIMEOUT_MS = 60_000;

const isScript = (path: string): boolean => /\.[cm]?js$/.test(path);

function isProgram(path: string): boolean {
  try {
    accessSync(path, isScript(path) ? constants.R_OK : constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** npm's `claude.cmd` needs a shell, so on Windows we start what it would start. */
function programsIn(folder: string): string[] {
  if (process.platform !== 'win32') return [join(folder, 'claude')];
  const installed = join(folder, 'node_modules', '@anthropic-ai', 'claude-code');
  return [join(folder, 'claude.exe'), join(installed, 'bin', 'claude.exe'), join(installed, 'cli.js')];
}

function given(path: string): string {
  const found = (/\.cmd$/i.test(path) ? programsIn(dirname(path)) : [path]).find(isProgram);
  if (found) return found;
  throw new CofferdamError(existsSync(path) ? `${path} is not a program.` : `There is no file ${path}.`, HINT);
}

function onPath(env: NodeJS.ProcessEnv): string {
  const folders = (env.PATH ?? '').split(delimiter).filter((folder) => folder !== '');
  const found = folders.flatMap(programsIn).find(isProgram);
  if (found) return resolve(found);
  throw new CofferdamError('There is no `claude` on PATH.', HINT);
}

/** The client at `path` (the value of `--claude`), or else the `claude` on PATH. It starts nothing. */
export function findClient(path?: string, env: NodeJS.ProcessEnv = process.env): Client {
  const found = path === undefined ? onPath(env) : given(resolve(path));
  return { path: found, command: isScript(found) ? [process.execPath, found] : [found] };
}

/** Asks the client for its version, such as `2.1.81`. A program that gives none is refused. */
export function clientVersion(
  { path, command: [program, ...args] }: Client,
  env: NodeJS.ProcessEnv,
  signal?: AbortSignal,
): Promise<string> {
  return new Promise((done, fail) => {
    const options = { env, signal, timeout: VERSION_TIMEOUT_MS, killSignal: 'SIGKILL' } as const;
    const child = execFile(program, [...args, '--version'], options, (error, stdout, stderr) => {
      const version = /^(\d+\.\d+\.\d+)\S* \(Claude Code\)/m.exec(stdout)?.[1];
      if (version && !error) return done(version);
      if (signal?.aborted) return fail(signal.reason);
      const said = (stderr.trim() || stdout.trim()).slice(0, 200);
      const cause = said ? `printed "${said}"` : `printed nothing${error ? ` (${codeOf(error) ?? 'it failed'})` : ''}`;
      fail(new CofferdamError(`${path} is not a working Claude Code: --version ${cause}.`, HINT));
    });
    child.stdin?.end();
  });
}

/** Whether `version` is `least` or later. */
export function versionAtLeast(version: string, least: string): boolean {
  return version.localeCompare(least, 'en', { numeric: true }) >= 0;
}

import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/scratch.js';

/**
 * The Python servers that tests run, each with the package that requirements/NAME.txt pins. To move the pins:
 *   echo PACKAGE | uv pip compile - --universal --python-version 3.11 --no-header --no-annotate > NAME.txt
 */
export const PACKAGES = { langgraph: 'langgraph-cli[inmem]', litellm: 'litellm[proxy]', adk: 'google-adk' } as const;

export type ServerName = keyof typeof PACKAGES;

/** A venv holds its own path, so it must not be made through a link. */
const VENVS = join(realpathSync(join(ROOT, 'node_modules')), '.cache', 'cofferdam-servers');

export const venvOf = (name: ServerName | 'uv'): string => join(VENVS, name);
export const programOf = (name: ServerName | 'uv', program: string = name): string =>
  join(venvOf(name), 'bin', program);
export const pinsOf = (name: ServerName): string => join(ROOT, 'test', 'servers', 'requirements', `${name}.txt`);

/** A copy of the pins, made last, so that an install that was cut short or is out of date does not count. */
export const receiptOf = (name: ServerName): string => join(venvOf(name), 'installed.txt');

export function isInstalled(name: ServerName): boolean {
  return existsSync(receiptOf(name)) && readFileSync(receiptOf(name)).equals(readFileSync(pinsOf(name)));
}

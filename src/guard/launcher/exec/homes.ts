// Other coding agents' homes. They lie in the boundary's config folder, so whatever hides, renames or purges that
// folder covers them too.
import { lstatSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CofferdamError } from '../../../base/errors.js';
import { below } from '../../policy/path.js';
import type { Env } from '../../policy/provider.js';
import { namesIn } from '../client-files/folders.js';
import type { Destination } from '../run/destination.js';

interface Agent {
  title: string;
  /** Its home's name in the boundary's folder. */
  name: string;
  variable: string;
  /** Variables that would move a part of its conversations out of that home. */
  movedBy: readonly string[];
}

const AGENTS: readonly Agent[] = [
  { title: 'Codex', name: 'codex', variable: 'CODEX_HOME', movedBy: ['CODEX_SQLITE_HOME', 'CODEX_ROLLOUT_TRACE_ROOT'] },
  { title: 'Gemini CLI', name: 'gemini', variable: 'GEMINI_CLI_HOME', movedBy: [] },
];

export const codexHomeIn = (folder: string): string => join(folder, 'codex');

/** A sealed session may have left a link in its place, to lead the next launch out of the boundary. */
export function makeOwnFolder(path: string): string {
  if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw new CofferdamError(
      `${path} is a link or a file, so nothing was started.`,
      'Remove it, or put a folder there.',
    );
  }
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

/** Codex refuses a home that does not exist. */
export function makeHomes(folder: string): void {
  for (const { name } of AGENTS) makeOwnFolder(join(folder, name));
}

/** What to change in `env`. An open program keeps the user's own homes, and loses those of a boundary around it. */
export function homeVariables({ place, folder, folders }: Destination, env: Env): Env {
  const changes: Record<string, string | undefined> = {};
  for (const { name, variable, movedBy } of AGENTS) {
    for (const each of [variable, ...movedBy]) {
      const value = env[each];
      if (place.boundary || (value && below(folders.boundaries, resolve(value)) !== undefined))
        changes[each] = undefined;
    }
    if (place.boundary) changes[variable] = join(folder, name);
  }
  return changes;
}

/** The titles of the agents that have kept something in a boundary's folder. A seal makes empty folders there. */
export function agentsUsedIn(folder: string): string[] {
  const isUsed = (home: string): boolean => namesIn(home).some((name) => !name.startsWith('app-server-'));
  return AGENTS.filter(({ name }) => isUsed(join(folder, name))).map(({ title }) => title);
}

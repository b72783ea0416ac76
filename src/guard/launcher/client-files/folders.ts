// Where Claude Code keeps its files: the user's default config folder, and one more for each boundary.
import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { codeOf, messageOf } from '../../../base/errors.js';
import type { GuardConfig } from '../../policy/config.js';
import { currentLabels, type Label } from '../../policy/label.js';
import { below } from '../../policy/path.js';
import type { Env } from '../../policy/provider.js';
import { fileError } from '../../state/files.js';
import { openNodeState } from '../../state/node-files.js';
import type { State } from '../../state/state.js';
import { boundaryFolders, folderLabel } from '../../state/transcripts.js';

/** Tells a `cofferdam` that is started inside a boundary what `CLAUDE_CONFIG_DIR` was outside it. */
export const OUTER_CONFIG_VARIABLE = 'COFFERDAM_OUTER_CONFIG_DIR';

export interface ClientFolders {
  state: State;
  /** The environment, with the `CLAUDE_CONFIG_DIR` of the default folder even when we run inside a boundary. */
  env: Env;
  /** The default config folder. */
  config: string;
  /** Its `.claude.json`, which lies beside it unless `CLAUDE_CONFIG_DIR` is set. */
  stateFile: string;
  /** The parent of the boundaries' config folders. */
  boundaries: string;
}

export function foldersOf(given: Env): ClientFolders {
  const boundaries = resolve(boundaryFolders(openNodeState(given)));
  const nested = given.CLAUDE_CONFIG_DIR && below(boundaries, resolve(given.CLAUDE_CONFIG_DIR)) !== undefined;
  const variable = (nested ? given[OUTER_CONFIG_VARIABLE] : given.CLAUDE_CONFIG_DIR) || undefined;
  const env = { ...given, CLAUDE_CONFIG_DIR: variable && resolve(variable), [OUTER_CONFIG_VARIABLE]: undefined };
  const state = openNodeState(env);
  const config = resolve(state.clientFolder);
  return { state, env, config, stateFile: join(variable ? config : state.home, '.claude.json'), boundaries };
}

/** The names in a folder. One that does not exist has none; one that cannot be read throws. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '')) return [];
    throw fileError('read', folder, codeOf(error) ?? messageOf(error));
  }
}

export interface BoundaryFolder {
  path: string;
  /** As the config names it today: a folder keeps its name when its boundary gets a new one. */
  label: Label | undefined;
}

export async function listBoundaryFolders(
  { state, boundaries }: ClientFolders,
  config: GuardConfig,
): Promise<BoundaryFolder[]> {
  const names = namesIn(boundaries).filter((name) => !name.startsWith('.'));
  return Promise.all(
    names.sort().map(async (name) => {
      const path = join(boundaries, name);
      const label = await folderLabel(state, join(path, 'projects'));
      return { path, label: label && currentLabels([label], config)[0] };
    }),
  );
}

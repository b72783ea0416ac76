// `cofferdam log`: what the guard and its user decided, for one boundary or for all.
import { basename } from 'node:path';
import type { GuardConfig } from '../policy/config.js';
import { boundaryFor, isSameBoundary, type Label } from '../policy/label.js';
import type { Env } from '../policy/provider.js';
import { concerns, type DecisionLog, readLog } from '../state/log.js';
import { loadGuardConfig } from '../state/state.js';
import { type ClientFolders, foldersOf, listBoundaryFolders } from './client-files/folders.js';
import { labelNamed } from './named-boundary.js';
import { findToolShell } from './tool-shell.js';

/** The log names a boundary as it was called then. Its folder keeps the first of those names. */
export async function namesInLog(label: Label, folders: ClientFolders, config: GuardConfig): Promise<string[]> {
  const own = (await listBoundaryFolders(folders, config)).filter(
    (folder) => folder.label && isSameBoundary(folder.label, label, config),
  );
  const earlier = [...(boundaryFor(label, config)?.formerly ?? []), ...own.map(({ path }) => basename(path))];
  return [label.name, ...earlier.filter((name) => !config.boundaries.some((taken) => taken.name === name))];
}

export async function listDecisions(name: string | undefined, env: Env): Promise<DecisionLog> {
  const folders = foldersOf(env);
  const [config, log] = await Promise.all([loadGuardConfig(folders.state), readLog(folders.state)]);
  let { entries } = log;
  if (name !== undefined) {
    const label = await labelNamed(name, folders, config).catch((error: unknown) => {
      // The log outlives a boundary.
      if (name !== 'open' && !entries.some((entry) => concerns(entry, [name]))) throw error;
    });
    const names = label ? await namesInLog(label, folders, config) : [name];
    entries = entries.filter((entry) => concerns(entry, names));
  }

  // A release's reason is a person's own words about a client.
  const shell = await findToolShell(folders.state, env, config);
  const shown = entries.map((entry) => {
    const isForeign = shell && entry.event === 'release' && entry.from?.join() !== (shell.label?.name ?? 'open');
    return isForeign ? { ...entry, cause: undefined } : entry;
  });
  return { ...log, entries: shown };
}

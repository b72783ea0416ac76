// A later client may keep data where this one does not. Such a file most likely names its session.
import { basename, join } from 'node:path';
import { below } from '../../policy/path.js';
import { entriesOf, factsOf, filesBelow, sessionIdsIn, stateFilesOf, textOf, withCopies } from '../client-files.js';
import { type Item, staying } from '../item.js';
import type { Scope } from '../scope.js';
import { TOOL_FOLDERS } from './conversations.js';

const MAX_BYTES = 32 * 2 ** 20;

/** The files of the default config folder that name one of the boundary's sessions, and that no item covers. */
export function unknownFiles(scope: Scope, known: readonly Item[]): Item[] {
  const { owner, sessions, otherSessions } = scope;
  const { config } = owner.folders;
  const searched = new Set([
    ...[...TOOL_FOLDERS, 'projects', 'paste-cache'].map((name) => join(config, name)),
    ...stateFilesOf(owner, [config]),
    ...withCopies(join(config, 'history.jsonl')),
  ]);
  const isAnothers = (path: string): boolean => sessionIdsIn(path).some((id) => otherSessions.has(id));
  const namesSession = (path: string): boolean =>
    (factsOf(path)?.size ?? 0) <= MAX_BYTES && sessionIdsIn(textOf(path)).some((id) => sessions.has(id));
  return (sessions.size === 0 ? [] : entriesOf(config))
    .filter((path) => !searched.has(path) && basename(path) !== 'settings.json')
    .flatMap(filesBelow)
    .filter((path) => !searched.has(path) && !isAnothers(path) && namesSession(path))
    .filter((path) => !known.some((item) => below(item.path, path) !== undefined))
    .map((path) => staying(path, 'names one of its sessions'));
}

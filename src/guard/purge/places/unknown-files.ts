// A later client may keep data where this one does not. Such a file most likely names its session.
import { closeSync, openSync, readSync } from 'node:fs';
import { basename, join } from 'node:path';
import { below } from '../../policy/path.js';
import { entriesOf, factsOf, filesBelow, sessionIdsIn, stateFilesOf, textOf, withCopies } from '../client-files.js';
import { type Item, staying } from '../item.js';
import { namesSession, type Scope } from '../scope.js';
import { TOOL_FOLDERS } from './conversations.js';

const PIECE_BYTES = 32 * 2 ** 20;
/** Longer than a session's id, so that none is cut in two. */
const OVERLAP = 64;

function holdsSession(path: string, scope: Scope): boolean {
  if ((factsOf(path)?.size ?? 0) <= PIECE_BYTES) return namesSession(scope, textOf(path));
  const piece = Buffer.allocUnsafe(PIECE_BYTES);
  const file = openSync(path, 'r');
  try {
    for (let at = 0; ; at += PIECE_BYTES - OVERLAP) {
      const length = readSync(file, piece, 0, PIECE_BYTES, at);
      if (namesSession(scope, piece.toString('latin1', 0, length))) return true;
      if (length < PIECE_BYTES) return false;
    }
  } finally {
    closeSync(file);
  }
}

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
  return (sessions.size === 0 ? [] : entriesOf(config))
    .filter((path) => !searched.has(path) && basename(path) !== 'settings.json')
    .flatMap(filesBelow)
    .filter((path) => !searched.has(path) && !isAnothers(path) && holdsSession(path, scope))
    .filter((path) => !known.some((item) => below(item.path, path) !== undefined))
    .map((path) => staying(path, 'names one of its sessions'));
}

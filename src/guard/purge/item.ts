// One thing to remove: a file or folder, or a part of a file that others share.
import { rmdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { type JsonObject, parseObject } from '../../base/json.js';
import { count } from '../../base/text.js';
import { namesIn } from '../launcher/client-files/folders.js';
import { jsonText, readIfPresent, writeIfChanged } from '../launcher/client-files/json-file.js';
import { locked } from '../launcher/conversations/prompt-history.js';
import { below } from '../policy/path.js';
import { factsOf, objectIn, sessionIdsIn } from './client-files.js';
import { isOwnEntry, type Scope } from './scope.js';

export interface Item {
  path: string;
  /** The folder that it must lie in once links are followed. */
  root: string;
  /** Set when the rest of the file stays, as in "3 prompts". */
  part?: string;
  /** Why it stays. */
  obstacle?: string | undefined;
  remove(): void | Promise<void>;
}

export interface Place {
  id: string;
  title: string;
  /** It keeps the boundary's data locked, so it goes only once that data has. */
  locks?: boolean;
  /** What is found here is only listed. */
  spares?: boolean;
  /** What is found here may or may not be the boundary's. */
  uncertain?: boolean;
  /** What to do about what stays here. */
  fix?: string;
  /** In the order of removal. Throws when it cannot search. */
  find(scope: Scope): Item[] | Promise<Item[]>;
}

/** The folders that this leaves empty go too, up to `keep`, because they are named after the client's. */
export function whole(path: string, root: string, keep = dirname(path)): Item {
  return {
    path,
    root,
    remove() {
      rmSync(path, { recursive: true, force: true, maxRetries: 2 });
      for (let up = dirname(path); below(keep, up) && namesIn(up).length === 0; up = dirname(up)) {
        if (!factsOf(up)?.isDirectory()) break;
        rmdirSync(up);
      }
    },
  };
}

export function staying(path: string, obstacle: string): Item {
  return { path, root: dirname(path), obstacle, remove() {} };
}

/** As bytes, so that the lines which stay are kept exactly. */
export function splitLines(path: string, scope: Scope): { own: string[]; rest: string[] } {
  const isOwn = (bytes: string): boolean => {
    const entry = parseObject(Buffer.from(bytes, 'latin1').toString());
    if (!entry) return sessionIdsIn(bytes).some((id) => scope.sessions.has(id));
    return isOwnEntry(scope, entry.sessionId, entry.project ?? entry.cwd);
  };
  const lines = { own: [] as string[], rest: [] as string[] };
  for (const line of readIfPresent(path)
    ?.toString('latin1')
    .match(/[^\n]*\n|[^\n]+/g) ?? []) {
    lines[isOwn(line) ? 'own' : 'rest'].push(line);
  }
  return lines;
}

/** The boundary's lines of a JSON Lines file. Another client may add to it meanwhile, so it is read again under its lock. */
export function ownLines(path: string, root: string, scope: Scope, noun: string): Item[] {
  const { length } = splitLines(path, scope).own;
  const rewrite = (): void => writeIfChanged(path, Buffer.from(splitLines(path, scope).rest.join(''), 'latin1'));
  return length === 0 ? [] : [{ path, root, part: count(length, noun), remove: () => locked(path, rewrite) }];
}

/** The boundary's entries of a JSON file. `drop` takes them out of the object, and says how many there were. */
export function ownEntries(path: string, root: string, drop: (content: JsonObject) => number): Item[] {
  const amount = drop(objectIn(path) ?? {});
  const rewrite = (): void => {
    const content = objectIn(path);
    if (content && drop(content) > 0) writeIfChanged(path, jsonText(content));
  };
  return amount === 0
    ? []
    : [{ path, root, part: count(amount, 'entry', 'entries'), remove: () => locked(path, rewrite) }];
}

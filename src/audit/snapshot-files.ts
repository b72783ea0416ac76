// An audit looks for marks on thousands of conversations, and most have none. These files answer from one listing of
// each folder, without a trip to Node's thread pool. They do not see later changes.
import { type Dirent, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { codeOf } from '../base/errors.js';
import type { Entry, Files } from '../state/files.js';

/** What fails here is asked of `files`, which knows how to tell "not there" from "cannot be read". */
export function snapshotFiles(files: Files): Files {
  const listings = new Map<string, Map<string, Entry> | undefined>();

  function listing(folder: string): Map<string, Entry> | undefined {
    if (listings.has(folder)) return listings.get(folder);
    let entries: Map<string, Entry> | undefined;
    try {
      const found = absent(folder) ? [] : readdirSync(folder, { withFileTypes: true });
      const kindOf = (entry: Dirent): Entry['kind'] =>
        entry.isFile() ? 'file' : entry.isDirectory() ? 'dir' : 'other';
      entries = new Map(found.map((entry) => [entry.name, { name: entry.name, kind: kindOf(entry) }]));
    } catch (error) {
      entries = codeOf(error) === 'ENOENT' ? new Map() : undefined;
    }
    listings.set(folder, entries);
    return entries;
  }

  /** Only for the names that we give ourselves, whose letter case is known. */
  function absent(path: string): boolean {
    return basename(dirname(path)) === 'marks' && listing(dirname(path))?.has(basename(path)) === false;
  }

  return {
    ...files,
    list: async (folder) => {
      const entries = listing(folder);
      return entries ? [...entries.values()] : files.list(folder);
    },
    async read(path, offset, length) {
      const entries = offset === undefined ? listing(dirname(path)) : undefined;
      const entry = entries?.get(basename(path));
      if (entries && !entry) return undefined;
      try {
        if (entry?.kind === 'file') return readFileSync(path);
      } catch {
        // It is tried again below, for the error's wording.
      }
      return files.read(path, offset, length);
    },
  };
}

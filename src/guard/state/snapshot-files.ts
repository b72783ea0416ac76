// An audit or a listing looks for marks on thousands of conversations, and most have none. These files answer
// from one listing of each folder, without a trip to Node's thread pool. They do not see later changes.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { codeOf } from '../../base/errors.js';
import type { Files, FolderEntry } from './files.js';
import { kindOf } from './node-files.js';
import { FOLDER_RECORD } from './transcripts.js';

/** These are asked for once for each conversation. */
const SHARED = new Set(['format.json', FOLDER_RECORD]);
const NOTHING = new Map<string, FolderEntry>();

/** What fails here is asked of `files`, which knows how to tell "not there" from "cannot be read". */
export function snapshotFiles(files: Files): Files {
  const listings = new Map<string, Map<string, FolderEntry> | undefined>();
  const shared = new Map<string, Uint8Array>();

  function listing(folder: string): Map<string, FolderEntry> | undefined {
    if (listings.has(folder)) return listings.get(folder);
    if (absent(folder)) return NOTHING;
    let entries: Map<string, FolderEntry> | undefined;
    try {
      const found = readdirSync(folder, { withFileTypes: true });
      entries = new Map(found.map((entry) => [entry.name, { name: entry.name, kind: kindOf(entry) }]));
    } catch (error) {
      entries = codeOf(error) === 'ENOENT' ? new Map() : undefined;
    }
    listings.set(folder, entries);
    return entries;
  }

  /** Only for the names that we give ourselves, whose letter case is known. */
  function absent(path: string): boolean {
    return (
      ['marks', 'endpoints'].includes(basename(dirname(path))) && listing(dirname(path))?.has(basename(path)) === false
    );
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
        if (entry?.kind === 'file') {
          const bytes = shared.get(path) ?? readFileSync(path);
          if (SHARED.has(entry.name)) shared.set(path, bytes);
          return bytes;
        }
      } catch {
        // It is tried again below, for the error's wording.
      }
      return files.read(path, offset, length);
    },
  };
}

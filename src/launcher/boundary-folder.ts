// A boundary's own config folder, brought up to date with the user's before each launch.
import { existsSync, mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CofferdamError } from '../base/errors.js';
import type { JsonObject } from '../base/json.js';
import type { Boundary } from '../boundary/config.js';
import { keyOf, labelOf } from '../boundary/label.js';
import { readDocument, writeDocument } from '../state/state.js';
import { FOLDER_RECORD } from '../state/transcripts.js';
import type { BoundaryFolder, Folders } from './folders.js';
import { jsonText, objectAt, readJsonObject, writeIfChanged } from './json-file.js';
import { type KeyPath, overlay } from './overlay.js';
import { type Copy, settingsCopy, stateCopy } from './user-copy.js';
import { type Copied, copyInstructions, linkTools } from './user-files.js';

export interface Prepared {
  /** This was the boundary's first launch. */
  fresh: boolean;
  /** Credentials that the user's files hold and the copies do not. */
  lent: Record<string, string>;
}

/** The folder that is this boundary's, or the one that will be. */
export function folderFor(boundary: Boundary, folders: Folders, present: readonly BoundaryFolder[]): string {
  const key = keyOf(labelOf(boundary));
  const own = present.find(({ label }) => label && keyOf(label) === key);
  const taken = present.some(
    ({ path, label }) => label && basename(path).toLowerCase() === boundary.name.toLowerCase(),
  );
  return own?.path ?? join(folders.boundaries, taken ? key : boundary.name);
}

const isKeyPath = (path: unknown): path is KeyPath =>
  Array.isArray(path) && path.every((key) => typeof key === 'string');

export async function prepareFolder(
  boundary: Boundary,
  folder: string,
  folders: Folders,
  say: (note: string) => void,
): Promise<Prepared> {
  const recordName = `claude/${basename(folder)}/${FOLDER_RECORD}`;
  const record = await readDocument(folders.state, recordName);
  const fresh = !existsSync(folder);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const lent: Prepared['lent'] = {};

  async function refresh(source: string, name: string, copyOf: (file: JsonObject) => Copy): Promise<KeyPath[]> {
    const earlier = record?.[name];
    const copied = Array.isArray(earlier) ? earlier.filter(isKeyPath) : [];
    try {
      const copy = copyOf((await readJsonObject(source)) ?? {});
      const own = (await readJsonObject(join(folder, name))) ?? {};
      const before = JSON.stringify(own);
      overlay(own, copied, copy.entries);
      // A client that is running in this boundary writes the file too, so it is touched only for a real change.
      if (JSON.stringify(own) !== before) writeIfChanged(join(folder, name), jsonText(own));
      Object.assign(lent, copy.lent);
      return copy.entries.map(([path]) => path);
    } catch (error) {
      if (!(error instanceof CofferdamError)) throw error;
      say(`${error.message} This boundary's ${name} was not refreshed.`);
      return copied;
    }
  }

  linkTools(folders.config, folder);
  const now = {
    label: labelOf(boundary),
    // In the client's order: a variable of the second beats one of the first.
    '.claude.json': await refresh(folders.stateFile, '.claude.json', stateCopy),
    'settings.json': await refresh(join(folders.config, 'settings.json'), 'settings.json', settingsCopy),
    files: copyInstructions(folders.config, folder, objectAt(record, 'files') as Copied, say),
  };
  const changed = JSON.stringify({ v: record?.v, ...now }) !== JSON.stringify(record);
  if (changed) await writeDocument(folders.state, recordName, now);
  return { fresh, lent };
}

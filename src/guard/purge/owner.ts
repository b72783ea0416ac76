// The boundary whose data is purged. It may have gone from boundaries.json, and is then known by what it left.
import { basename, join } from 'node:path';
import { CofferdamError } from '../../base/errors.js';
import { decodeText } from '../../base/text.js';
import { type ClientFolders, foldersOf, listBoundaryFolders } from '../launcher/client-files/folders.js';
import { readIfPresent, readJsonObject } from '../launcher/client-files/json-file.js';
import { type Boundary, findBoundary, type GuardConfig } from '../policy/config.js';
import { parseBoundariesFile } from '../policy/config-file.js';
import { boundaryFor, isSameBoundary, type Label, labelKey, labelOf } from '../policy/label.js';
import type { Env } from '../policy/provider.js';
import { loadGuardConfig } from '../state/state.js';
import { FOLDER_RECORD } from '../state/transcripts.js';
import { type Journal, readJournals, stringsIn } from './journal.js';
import { markedSessions } from './marked-sessions.js';

export interface Owner {
  label: Label;
  paths: readonly string[];
  /** It is still in a boundaries.json. */
  isDefined: boolean;
  folders: ClientFolders;
  /** With the boundary put back, if it was removed. */
  config: GuardConfig;
  /** Its own config folders. It has several only when two were made under different identities. */
  ownFolders: string[];
  /** The default config folder, and the other boundaries'. */
  otherFolders: string[];
  /** The names of all other named boundaries, which a receipt must not show. */
  otherNames: string[];
  /** Of an earlier run that did not finish. */
  journals: Journal[];
}

/** From the entry that `boundary remove` keeps, and from the folder's record of its last launch. */
async function formerPaths(folder: string, home: string): Promise<string[]> {
  const file = join(folder, 'removed-boundary.txt');
  const entry = decodeText(readIfPresent(file) ?? new Uint8Array(0));
  const { boundaries } = await parseBoundariesFile(`{"boundaries": {${entry}}}`, file, home);
  return [
    ...boundaries.flatMap(({ paths }) => paths),
    ...stringsIn(readJsonObject(join(folder, FOLDER_RECORD))?.paths),
  ];
}

async function removedLabel(name: string, folders: ClientFolders, config: GuardConfig, known: Label[]): Promise<Label> {
  const isNamed = (label: Label): boolean => label.name === name;
  const label =
    known.find(isNamed) ??
    [...(await markedSessions(folders.state)).values()].flatMap((marks) => marks?.labels ?? []).find(isNamed);
  if (!label) {
    throw new CofferdamError(`There is no boundary "${name}", and no data of one.`, 'See `cofferdam boundary list`.');
  }
  const renamed = boundaryFor(label, config)?.name;
  if (renamed) throw new CofferdamError(`"${name}" is now called "${renamed}".`, 'Give that name.');
  return label;
}

export async function findOwner(name: string, env: Env): Promise<Owner> {
  const folders = foldersOf(env);
  const { state } = folders;
  const config = await loadGuardConfig(state);
  const [present, allJournals] = await Promise.all([listBoundaryFolders(folders, config), readJournals(state)]);
  const known = [...allJournals, ...present].flatMap(({ label }) => label ?? []);
  const defined = findBoundary(config, name);
  const label = defined ? labelOf(defined) : await removedLabel(name, folders, config, known);
  const isIt = (other: Label): boolean => isSameBoundary(other, label, config);

  const ownFolders = present
    .filter((folder) => (folder.label ? isIt(folder.label) : [name, labelKey(label)].includes(basename(folder.path))))
    .map(({ path }) => path);
  const journals = allJournals.filter((journal) => isIt(journal.label));
  const former = defined ? [] : await Promise.all(ownFolders.map((folder) => formerPaths(folder, state.home)));
  const paths = defined?.paths ?? [...new Set([...former.flat(), ...journals.flatMap((journal) => journal.paths)])];
  const putBack: Boundary = { ...label, env: {}, paths, formerly: [], endpoints: stringsIn(label.fingerprint) };
  const others = [...config.boundaries.map(labelOf), ...known].filter((other) => other.fingerprint && !isIt(other));
  return {
    label,
    paths,
    isDefined: defined?.source !== undefined,
    folders,
    config: defined ? config : { ...config, boundaries: [...config.boundaries, putBack] },
    ownFolders,
    otherFolders: [folders.config, ...present.map(({ path }) => path).filter((path) => !ownFolders.includes(path))],
    otherNames: [...new Set(others.map((other) => other.name))],
    journals,
  };
}

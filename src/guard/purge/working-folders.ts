// Which working folders are the boundary's, and which of the folders that the client names after them.

import { basename, dirname } from 'node:path';
import { parseObject, stringIn } from '../../base/json.js';
import { decodeText } from '../../base/text.js';
import { objectAt } from '../launcher/client-files/json-file.js';
import { MAX_PROJECT_NAME, projectName } from '../launcher/conversations/find.js';
import { isAbsolute } from '../policy/path.js';
import { ownersOf } from '../policy/place.js';
import { spellingFinder } from '../state/repository.js';
import { objectIn, promptsIn, stateFilesOf } from './client-files.js';
import type { Owner } from './owner.js';

const HEAD_BYTES = 256 * 1024;

export interface WorkingFolders {
  /** The boundary's, of all that the client is known to have worked in. */
  own: string[];
  isOwn(cwd: unknown): boolean;
  /** Of a folder in `projects`, the cache or the temp folder. */
  isOwnProject(path: string): boolean;
  /** How many of its projects' names another folder has too. */
  namedAlike: number;
}

export async function firstCwdOf({ folders }: Owner, transcript: string): Promise<string | undefined> {
  const head = await folders.state.files.read(transcript, 0, HEAD_BYTES).catch(() => undefined);
  const field = /"cwd":\s*"(?:[^"\\]|\\.)*"/.exec(decodeText(head ?? new Uint8Array(0)))?.[0];
  return stringIn(parseObject(`{${field}}`), 'cwd');
}

/** Whether a folder, in all its spellings, is the boundary's and no other's. */
export function isOwnPath(spellings: readonly string[], { config, label }: Owner): boolean {
  const owners = spellings.flatMap((path) => ownersOf([path], config));
  return owners.length > 0 && owners.every(({ name }) => name === label.name);
}

function knownFolders(owner: Owner): string[] {
  const all = [...owner.ownFolders, ...owner.otherFolders];
  return [
    ...owner.config.boundaries.flatMap(({ paths }) => paths),
    ...stateFilesOf(owner, all).flatMap((file) => Object.keys(objectAt(objectIn(file), 'projects'))),
    ...all.flatMap(promptsIn).flatMap((prompt) => stringIn(prompt, 'project') ?? []),
  ];
}

/**
 * `acme/corp` and `acme-corp` get the same name, so a name is the boundary's only if every folder known to have it is.
 * `used` are folders that its sessions worked in, and `staying` the transcripts that are not its own.
 */
export async function findWorkingFolders(
  owner: Owner,
  used: readonly string[],
  staying: readonly string[],
): Promise<WorkingFolders> {
  const spellingsOf = spellingFinder(owner.folders.state);
  const judged = new Map<string, boolean>();
  async function judge(cwd: string | undefined): Promise<void> {
    if (cwd && isAbsolute(cwd) && !judged.has(cwd)) judged.set(cwd, isOwnPath(await spellingsOf(cwd), owner));
  }
  const namesOf = (own: boolean): Set<string> =>
    new Set(
      [...judged].filter(([, isOwn]) => isOwn === own).map(([cwd]) => projectName(cwd).slice(0, MAX_PROJECT_NAME)),
    );
  const nameAt = (path: string): string => basename(path).slice(0, MAX_PROJECT_NAME);

  for (const cwd of [...knownFolders(owner), ...used]) await judge(cwd);
  const ownNames = namesOf(true);
  for (const transcript of staying.filter((path) => ownNames.has(nameAt(dirname(path))))) {
    await judge(await firstCwdOf(owner, transcript));
  }
  const otherNames = namesOf(false);
  return {
    own: [...judged.keys()].filter((cwd) => judged.get(cwd)),
    isOwn: (cwd) => typeof cwd === 'string' && (judged.get(cwd) ?? isOwnPath([cwd], owner)),
    isOwnProject: (path) => ownNames.has(nameAt(path)) && !otherNames.has(nameAt(path)),
    namedAlike: [...ownNames].filter((name) => otherNames.has(name)).length,
  };
}

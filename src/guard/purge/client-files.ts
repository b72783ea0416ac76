// Reads the client's loose files, as far as they tell whose they are. No link is followed.
import { lstatSync, type Stats } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type JsonObject, parseObject } from '../../base/json.js';
import { decodeText } from '../../base/text.js';
import { namesIn } from '../launcher/client-files/folders.js';
import { readIfPresent } from '../launcher/client-files/json-file.js';
import type { Owner } from './owner.js';

const SESSION_ID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;

export const sessionIdsIn = (text: string): string[] => text.match(SESSION_ID) ?? [];

export const factsOf = (path: string): Stats | undefined => lstatSync(path, { throwIfNoEntry: false });

export const entriesOf = (folder: string): string[] => namesIn(folder).map((name) => join(folder, name));

export function filesBelow(path: string): string[] {
  const facts = factsOf(path);
  if (facts?.isDirectory()) return entriesOf(path).flatMap(filesBelow);
  return facts?.isFile() ? [path] : [];
}

export function linksBelow(path: string): string[] {
  const facts = factsOf(path);
  if (facts?.isDirectory()) return entriesOf(path).flatMap(linksBelow);
  return facts?.isSymbolicLink() ? [path] : [];
}

export const textOf = (path: string): string => decodeText(readIfPresent(path) ?? new Uint8Array(0));

export const objectIn = (path: string): JsonObject | undefined => parseObject(textOf(path));

/** A file, and the copies that the client leaves beside it when it backs it up or is killed while saving it. */
export function withCopies(path: string): string[] {
  const name = basename(path);
  return entriesOf(dirname(path)).filter(
    (each) => `${basename(each)}.`.startsWith(`${name}.`) && factsOf(each)?.isDirectory() === false,
  );
}

/** Each `.claude.json` of these config folders, with its backups. */
export function stateFilesOf({ folders }: Owner, configFolders: readonly string[]): string[] {
  return configFolders.flatMap((folder) => [
    ...withCopies(folder === folders.config ? folders.stateFile : join(folder, '.claude.json')),
    ...withCopies(join(folder, 'backups', '.claude.json')),
  ]);
}

export function promptsIn(folder: string): JsonObject[] {
  const lines = textOf(join(folder, 'history.jsonl')).split('\n');
  return lines.map(parseObject).filter((prompt) => prompt !== undefined);
}

/** Auto memory, plans and subagents' memory. */
export function noteFoldersOf(folder: string): string[] {
  const memories = entriesOf(join(folder, 'projects')).map((project) => join(project, 'memory'));
  return [...memories, join(folder, 'plans'), join(folder, 'agent-memory')];
}

// A three-way merge of the user's settings into a boundary's. A value follows the user's until it is changed or
// removed inside, and a list does so item by item.
import { createHash } from 'node:crypto';
import { isObject, type JsonObject } from '../../../base/json.js';
import { objectAt } from '../client-files/json-file.js';
import { type JsonEntry, type JsonPath, refreshCopiedKeys } from './copied-keys.js';
import { joinHooks, splitHooks } from './hook-lists.js';

/** What the last launch copied into one file. */
export interface LastCopy {
  paths: JsonPath[];
  /** By the digest of a path: that of its value, then those of its items. The first release kept none. */
  digests: JsonObject | undefined;
}

export const NO_COPY: LastCopy = { paths: [], digests: {} };

const sortedKeys = (_: string, value: unknown): unknown =>
  isObject(value) ? Object.fromEntries(Object.entries(value).sort(([one], [other]) => (one < other ? -1 : 1))) : value;

/** The order of keys does not count, because the client saves them in its own. */
export function digestOf(value: unknown): string {
  const text = JSON.stringify(value, sortedKeys) ?? '';
  return createHash('sha256').update(text).digest('hex').slice(0, 12);
}

export const valueAt = (root: JsonObject, path: JsonPath): unknown =>
  path.reduce<unknown>(
    (parent, key) => (isObject(parent) && Object.hasOwn(parent, key) ? parent[key] : undefined),
    root,
  );

function itemsOf([key]: JsonPath, value: unknown): unknown[] {
  if (!Array.isArray(value)) return [];
  return key === 'hooks' ? splitHooks(value) : value;
}

const digestsOf = (path: JsonPath, value: unknown): string[] => [value, ...itemsOf(path, value)].map(digestOf);

/** `copied` are the digests of the user's items at the last launch. */
function mergeLists(path: JsonPath, own: unknown, user: unknown, copied: readonly unknown[]): unknown {
  const [ownItems, userItems] = [itemsOf(path, own), itemsOf(path, user)];
  const dropped = new Set(copied);
  for (const item of userItems) dropped.delete(digestOf(item));
  const known = new Set([...copied, ...ownItems.map(digestOf)]);
  const kept = ownItems.filter((item) => !dropped.has(digestOf(item)));
  const added = userItems.filter((item) => !known.has(digestOf(item)));
  if (kept.length === ownItems.length && added.length === 0) return own;
  return path[0] === 'hooks' ? joinHooks([...kept, ...added]) : [...kept, ...added];
}

function mergeValues(path: JsonPath, own: unknown, user: unknown, [whole, ...items]: readonly unknown[]): unknown {
  if (whole === undefined ? own === undefined : whole === digestOf(own)) return user;
  const areLists = [own, user].every((value) => value === undefined || Array.isArray(value));
  return areLists ? mergeLists(path, own, user, items) : own;
}

/** Changes `own`, and returns what to remember for the next launch. */
export function followUser(own: JsonObject, entries: readonly JsonEntry[], last: LastCopy): LastCopy {
  const current = new Set(entries.map(([path]) => JSON.stringify(path)));
  const earlier = new Set(last.paths.map((path) => JSON.stringify(path)));
  const gone = last.paths.filter((path) => !current.has(JSON.stringify(path)));
  const digests: JsonObject = {};
  for (const [path, user] of [...gone.map((path): JsonEntry => [path, undefined]), ...entries]) {
    const [key, present] = [digestOf(path), valueAt(own, path)];
    // With no digests, only a removal can be told from a change of the user's.
    const recorded = last.digests ? last.digests[key] : digestsOf(path, present ?? user);
    const copied = earlier.has(JSON.stringify(path)) && Array.isArray(recorded) ? recorded : [];
    const merged = mergeValues(path, present, user, copied);
    if (merged !== present) refreshCopiedKeys(own, [path], merged === undefined ? [] : [[path, merged]]);
    if (user !== undefined) digests[key] = digestsOf(path, user);
  }
  return { paths: entries.map(([path]) => path), digests };
}

const isJsonPath = (path: unknown): path is JsonPath =>
  Array.isArray(path) && path.every((key) => typeof key === 'string');

export const pathsIn = (record: JsonObject | undefined, name: string): JsonPath[] =>
  [record?.[name]].flat().filter(isJsonPath);

/** From a boundary folder's record, for the file of that name. */
export function lastCopyIn(record: JsonObject | undefined, name: string): LastCopy {
  const digests = objectAt(record, 'digests')[name];
  return { paths: pathsIn(record, name), digests: isObject(digests) ? digests : undefined };
}

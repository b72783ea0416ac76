// Refreshes a boundary's copy of a JSON file from the user's, and keeps what was set only inside the boundary.
import { isObject, type JsonObject } from '../../../base/json.js';

export type JsonPath = string[];
export type JsonEntry = readonly [path: JsonPath, value: unknown];

/** The values of an object, with those of its `split` keys taken one by one. */
export function entriesOf(object: JsonObject, split: readonly string[], above: JsonPath = []): JsonEntry[] {
  return Object.entries(object).flatMap(([key, value]): JsonEntry[] =>
    split.includes(key) && isObject(value) ? entriesOf(value, [], [...above, key]) : [[[...above, key], value]],
  );
}

function parentOf(root: JsonObject, path: JsonPath): JsonObject {
  let parent = root;
  for (const key of path.slice(0, -1)) {
    const child = parent[key];
    const next: JsonObject = isObject(child) ? child : {};
    parent[key] = next;
    parent = next;
  }
  return parent;
}

/** Changes `target`: sets each entry, and removes what was `copied` before and is no longer among them. */
export function refreshCopiedKeys(
  target: JsonObject,
  copied: readonly JsonPath[],
  entries: readonly JsonEntry[],
): void {
  const safe = (path: JsonPath): boolean => !path.includes('__proto__');
  const current = new Set(entries.map(([path]) => JSON.stringify(path)));
  for (const path of copied) {
    if (safe(path) && !current.has(JSON.stringify(path))) delete parentOf(target, path)[path.at(-1) ?? ''];
  }
  for (const [path, value] of entries) if (safe(path)) parentOf(target, path)[path.at(-1) ?? ''] = value;
}

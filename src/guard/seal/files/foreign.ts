// Takes other boundaries' paths out of the session's view. A mount goes when its folder is deleted outside, and a
// folder that is cloned there afterwards would show. So wherever it can be, the parent is rebuilt without the path.
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cover, factsOf, isCovered, linkTarget, type Rule, ruleFor } from './mounts.js';

/** Each entry of a rebuilt folder is a mount, and bubblewrap reads the whole table of mounts for each. */
const MAX_ENTRIES = 100;

export interface Hiding {
  rules: Rule[];
  /** The paths that are hidden only for as long as nothing outside replaces or creates them. */
  fragile: string[];
}

function existingParent(path: string): string {
  const parent = dirname(path);
  return parent === path || factsOf(parent)?.isDirectory() ? parent : existingParent(parent);
}

function entriesOf(folder: string): string[] | undefined {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return undefined;
  }
}

/** A rebuilt folder takes no new entries, so `mustStayWhole` names those in which the session makes some. */
export function hideForeign(
  base: readonly Rule[],
  foreign: readonly string[],
  mustStayWhole: (folder: string) => boolean,
): Hiding {
  const rules = [...base];
  const fragile: string[] = [];
  for (const path of foreign.toSorted((one, other) => one.length - other.length)) {
    const parent = existingParent(path);
    const around = ruleFor(rules, parent);
    if (isCovered(ruleFor(rules, path).access)) continue;
    const entries = parent === '/' || mustStayWhole(parent) ? undefined : entriesOf(parent);
    const canRebuild = entries && entries.length <= MAX_ENTRIES && !isCovered(around.access);
    if (!canRebuild) {
      rules.push(...cover(path, 'absent'));
      if (!isCovered(around.access)) fragile.push(path);
      continue;
    }
    const kept = entries
      .filter((entry) => !foreign.includes(entry) && !rules.some((rule) => rule.path === entry))
      .map((entry): Rule => ({ path: entry, access: around.access, link: linkTarget(entry) }));
    rules.push({ path: parent, access: 'absent' }, ...kept);
  }
  return { rules, fragile };
}

const identityOf = (path: string): string => {
  const facts = factsOf(path);
  // A file system gives a freed inode's number out again at once.
  return facts ? `${facts.dev} ${facts.ino} ${facts.birthtimeMs}` : 'missing';
};

const WATCH_INTERVAL_MS = 100;

/** Calls `exposed` when a fragile path has been replaced or created. Returns what ends the watch. */
export function watchFragile(paths: readonly string[], exposed: (path: string) => void): () => void {
  if (paths.length === 0) return () => {};
  const known = new Map(paths.map((path) => [path, identityOf(path)]));
  const timer = setInterval(() => {
    const changed = paths.find((path) => ![known.get(path), 'missing'].includes(identityOf(path)));
    if (changed === undefined) return;
    clearInterval(timer);
    exposed(changed);
  }, WATCH_INTERVAL_MS).unref();
  return () => clearInterval(timer);
}

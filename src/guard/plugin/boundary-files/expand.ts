// What a path with wildcards or `..` comes to on the disk, as the shell and the system would read it.

import { folderOf, tidyPath } from '../../policy/path.js';
import type { Files } from '../../state/files.js';
import { nameMatcher, WILDCARD } from '../shell/glob.js';

/** Past this many matches, a glob is taken to reach all that is below its folders. */
const MAX_MATCHES = 256;
const BRACES = /\{([^{}]*,[^{}]*)\}/;
/** A variable whose value we do not know, in a folder's name. */
const UNKNOWN_FOLDER = /(\$\{[^}/]*\}|\$\w+)(?=[^/]*\/)/g;

export interface Expansion {
  /** All but plain files, which may be thousands and belong where their folder does. */
  matches: string[];
  /** The folders in which something matched. */
  holders: string[];
  /** The folders of which it may match anything, at any depth. */
  wholeFolders: string[];
}

function withBracesExpanded(pattern: string): string[] {
  let patterns = [pattern];
  while (patterns.length < MAX_MATCHES && patterns.some((each) => BRACES.test(each))) {
    patterns = patterns.flatMap(
      (each) =>
        BRACES.exec(each)?.[1]
          ?.split(',')
          .map((choice) => each.replace(BRACES, () => choice)) ?? each,
    );
  }
  return patterns;
}

async function expandOne(files: Files, pattern: string, isNamed: (name: string) => boolean): Promise<Expansion> {
  const names = pattern.split('/');
  const first = names.findIndex((name) => WILDCARD.test(name));
  if (first < 0) return { matches: [pattern], holders: [], wholeFolders: [] };
  let found = [names.slice(0, first).join('/')];
  const holders: string[] = [];
  for (const [index, glob] of names.slice(first).entries()) {
    if (glob === '**' || found.length > MAX_MATCHES)
      return { matches: [], holders: found, wholeFolders: found.map((folder) => folder || '/') };
    const isLast = first + index === names.length - 1;
    const next = found.map(async (folder) => {
      const entries = await files.list(folder || '/').catch(() => []);
      const matches = nameMatcher(glob);
      const matching = entries.filter(({ name }) => matches(name));
      if (isLast && matching.length > 0) holders.push(folder || '/');
      return matching
        .filter(({ kind, name }) => kind !== 'file' || (isLast && isNamed(name)))
        .map(({ name }) => `${folder}/${name}`);
    });
    found = (await Promise.all(next)).flat();
  }
  return { matches: found, holders, wholeFolders: [] };
}

/** `isNamed` tells the plain files that may belong somewhere else than their folder does. */
export async function expandPath(files: Files, path: string, isNamed: (name: string) => boolean): Promise<Expansion> {
  const patterns = withBracesExpanded(path.replace(UNKNOWN_FOLDER, '*'));
  const all = await Promise.all(patterns.map((pattern) => expandOne(files, pattern, isNamed)));
  return {
    matches: all.flatMap(({ matches }) => matches),
    holders: all.flatMap(({ holders }) => holders),
    wholeFolders: all.flatMap(({ wholeFolders }) => wholeFolders),
  };
}

/** Where a path leads when each `..` goes up from a link's target, and not from the link. */
export async function followParents(files: Files, untidied: string): Promise<string> {
  const [first = '', ...steps] = untidied.split(/\/\.\.(?=\/|$)/);
  let path = first;
  for (const step of steps) {
    const facts = await files.stat(tidyPath(path)).catch(() => undefined);
    path = folderOf(facts?.realPath ?? path) + step;
  }
  return tidyPath(path);
}

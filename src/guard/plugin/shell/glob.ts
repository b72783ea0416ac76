import picomatch from 'picomatch/posix.js';
import { folderOf } from '../../policy/path.js';

export const WILDCARD = /[*?[{]/;
const ANY_NAME = '[^/]*';

export interface Glob {
  /** The deepest folder that holds every match. */
  folder: string;
  /** True for a path in `folder` that matches, or lies in a folder that does. */
  covers(path: string): boolean;
}

/** Undefined for a path with no wildcard. Where shells and disks differ, as in case and hidden files, more matches. */
export function parseGlob(pattern: string): Glob | undefined {
  const firstWildcard = pattern.search(WILDCARD);
  if (firstWildcard < 0) return undefined;
  const restStart = pattern.lastIndexOf('/', firstWildcard) + 1;
  const rest = pattern
    .slice(restStart)
    // A variable whose value we do not know may be any name.
    .replace(/\$\{[^}/]*\}|\$\w+/g, '*')
    // To picomatch these would be a group, and to a shell they are part of a name.
    .replace(/[()|]/g, '\\$&');
  const matches = picomatch([rest, `${rest}/**`], {
    dot: true,
    nocase: true,
    nonegate: true,
    noextglob: true,
    posix: true,
    // Its own reading of `{1..20}` is the characters 0 to 2.
    expandRange: () => ANY_NAME,
  });
  return { folder: folderOf(`${pattern.slice(0, restStart)}name`), covers: (path) => matches(path.slice(restStart)) };
}

/** Tells which names match a glob that has no slash. */
export function nameMatcher(glob: string): (name: string) => boolean {
  const parsed = parseGlob(`/${glob}`);
  return (name) => name === glob || (parsed?.covers(`/${name}`) ?? false);
}

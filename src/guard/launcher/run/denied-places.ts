// What belongs to other boundaries, as the client's own deny rules and sandbox settings. These hold with plugins off.
import { readdirSync, realpathSync, statSync } from 'node:fs';
import type { JsonObject } from '../../../base/json.js';
import { objectionToFile } from '../../policy/decide.js';
import { below, tidyPath } from '../../policy/path.js';
import { spellingFinder, worktreesOf } from '../../state/repository.js';
import type { Destination } from './destination.js';

interface DeniedPlace {
  path: string;
  isFile: boolean;
}

function spellings(folder: string): string[] {
  try {
    return [...new Set([folder, realpathSync(folder)])].map(tidyPath);
  } catch {
    return [tidyPath(folder)];
  }
}

function rule(tool: string, content: string): string {
  return `${tool}(${content.replace(/[\\()]/g, '\\$&')})`;
}

/** `Read` also covers Grep, Glob and `@`. An absolute path begins with two slashes, and `C:/a` is written `//c/a`. */
function fileRules({ path, isFile }: DeniedPlace): string[] {
  const posix = path.replace(/^([a-z]):/i, (_, drive) => `/${drive.toLowerCase()}`);
  const glob = `/${posix.replace(/[*?[\]\\]/g, '\\$&')}${isFile ? '' : '/**'}`;
  return [rule('Read', glob), rule('Edit', glob)];
}

/** These stop a command that has `text` as the whole of a path's end, or as a folder in one. */
function commandRules(text: string): string[] {
  const literal = text.replace(/[*\\]/g, '\\$&');
  return [rule('Bash', `*${literal}/*`), rule('Bash', `*${literal}`)];
}

/** The sandbox's globs know no backslash. A bracket can be put in brackets, and `?` stands for the other two. */
const sandboxPath = (path: string): string => path.replaceAll('[', '[[]').replaceAll('*', '?');

/** Outside, the parent is denied, which also covers a boundary that is first used while this session runs. */
function foreignConfigFolders({ place, folders, folder, boundaryFolders }: Destination): string[] {
  const foreign = boundaryFolders.map(({ path }) => path).filter((path) => path !== folder);
  return (place.boundary ? foreign : [folders.boundaries]).flatMap(spellings);
}

/** No rule makes an exception, so a folder that holds one of `kept` is denied entry by entry. */
function around(place: DeniedPlace, kept: readonly string[]): DeniedPlace[] {
  const inside = kept.map((path) => below(place.path, path)).filter((rest) => rest !== undefined);
  if (inside.length === 0) return [place];
  if (inside.includes('')) return [];
  try {
    // A link is left out: denying it would deny its target, which is judged where it lies.
    return readdirSync(place.path, { withFileTypes: true })
      .filter((entry) => !entry.isSymbolicLink())
      .flatMap((entry) => around({ path: tidyPath(`${place.path}/${entry.name}`), isFile: entry.isFile() }, kept));
  } catch {
    // What we cannot list, the session cannot either.
    return [];
  }
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Every boundary's `paths` with their worktrees, and those of them that this session may not have. */
export async function claimedByOthers({
  place,
  config,
  folders,
}: Destination): Promise<{ all: string[]; foreign: string[] }> {
  const paths = config.boundaries.flatMap((boundary) => boundary.paths);
  const worktrees = await Promise.all(paths.map((path) => worktreesOf(folders.state, path)));
  const all = [...new Set([...paths, ...worktrees.flat()])];
  const spelled = await Promise.all(all.map(spellingFinder(folders.state)));
  return { all, foreign: all.filter((_, at) => objectionToFile(spelled[at] ?? [], place, config)) };
}

async function foreignPaths(to: Destination): Promise<DeniedPlace[]> {
  const { config, folder, cwds } = to;
  if (config.mode === 'warn') return [];
  const { all, foreign } = await claimedByOthers(to);
  // The session was admitted to its working folder, and the client keeps long tool results in its config folder.
  const kept = [...all.filter((path) => !foreign.includes(path)), ...cwds, ...spellings(folder)];
  const isNeeded = (path: string): boolean => foreign.some((outer) => below(outer, path));
  return foreign.flatMap((path) => around({ path: tidyPath(path), isFile: isFile(path) }, kept.filter(isNeeded)));
}

/** With `pluginOff`, commands are also matched by their text. The guard reads them better, so it is left to it. */
export async function denySettings(to: Destination, pluginOff: boolean): Promise<JsonObject> {
  const { home } = to.folders.state;
  const [folders, paths] = [foreignConfigFolders(to), await foreignPaths(to)];
  const places = [...folders.map((path) => ({ path, isFile: false })), ...paths];
  const asTyped = ({ path }: DeniedPlace): string[] => {
    const rest = below(home, path);
    return rest ? [path, `~/${rest}`, `$HOME/${rest}`] : [path];
  };
  // The part of a config folder below the home folder is telling enough by itself. A client's name is not.
  const texts = [...folders.map((path) => below(home, path) || path), ...(pluginOff ? paths.flatMap(asTyped) : [])];
  return {
    permissions: { deny: [...places.flatMap(fileRules), ...texts.flatMap(commandRules)] },
    sandbox: { filesystem: { denyRead: places.map(({ path }) => sandboxPath(path)) } },
  };
}

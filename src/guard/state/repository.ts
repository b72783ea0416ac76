// The git repository that holds a folder. It reads `.git` itself, since the in-process hooks have no Node.
import { decodeText } from '../../base/text.js';
import { below, folderOf, nameOf, resolvePath, tidyPath } from '../policy/path.js';
import type { State } from './state.js';

export interface Repository {
  /** The top of the checkout that holds the folder. */
  top: string;
  /** The top of the main checkout, which differs from `top` in a worktree. */
  main: string;
}

/** A worktree's `.git` is a file that leads into the main checkout's `.git` folder, or into a bare repository. */
const WORKTREE_POINTER = /^gitdir: (.*?)(?:[\\/]\.git)?[\\/]worktrees[\\/][^\\/]+$/;
/** How far below a folder its repositories are looked for, as in `acme/backend/api`. */
const REPOSITORY_DEPTH = 2;

function folderAndParents(folder: string): string[] {
  const chain = [tidyPath(folder)];
  for (let up = folderOf(folder); up !== '' && up !== chain.at(-1); up = folderOf(up)) chain.push(up);
  return chain;
}

async function firstLine({ files }: State, path: string): Promise<string | undefined> {
  const bytes = await files.read(path, 0, 8192).catch(() => undefined);
  return bytes && decodeText(bytes).split(/\r?\n/)[0];
}

/** The main checkout, if this folder is the top of a worktree. */
async function mainCheckoutOf(state: State, top: string): Promise<string | undefined> {
  const main = WORKTREE_POINTER.exec((await firstLine(state, `${top}/.git`)) ?? '')?.[1];
  return main && resolvePath(main, top, state.home);
}

export async function repositoryOf(state: State, folder: string): Promise<Repository | undefined> {
  const chain = folderAndParents(folder);
  const entries = await Promise.all(chain.map((each) => state.files.stat(`${each}/.git`).catch(() => undefined)));
  const nearest = entries.findIndex(Boolean);
  const top = chain[nearest];
  if (top === undefined) return undefined;
  const main = entries[nearest]?.kind === 'file' ? await mainCheckoutOf(state, top) : undefined;
  return { top, main: main ?? top };
}

function remembered<Value>(find: (key: string) => Promise<Value>): (key: string) => Promise<Value> {
  const known = new Map<string, Promise<Value>>();
  return (key) => {
    const value = known.get(key) ?? find(key);
    known.set(key, value);
    return value;
  };
}

/**
 * `spellingsOf` for many paths. It remembers what it saw of the disk, so keep it for one decision or one audit only.
 * `plainFolder` is known to be in no worktree, which saves a look at each folder above it.
 */
export function spellingFinder(state: State, plainFolder?: string): (path: string) => Promise<string[]> {
  const noWorktrees = new Set(plainFolder ? folderAndParents(plainFolder) : []);
  const mainOf = remembered(async (top) => (noWorktrees.has(top) ? undefined : mainCheckoutOf(state, top)));
  // A file that is about to be written, or is long gone, lies where its nearest existing folder does.
  const realPathOf: (path: string) => Promise<string> = remembered(async (path) => {
    const facts = await state.files.stat(path).catch(() => undefined);
    if (facts?.kind !== 'dir') noWorktrees.add(path);
    if (facts) return tidyPath(facts.realPath);
    const folder = folderOf(path);
    return folder === '' || folder === path ? path : tidyPath(`${await realPathOf(folder)}/${nameOf(path)}`);
  });
  return async (given) => {
    const path = tidyPath(given);
    const real = await realPathOf(path);
    // Every folder above counts, since a worktree may hold a submodule or another clone.
    const inMain = await Promise.all(
      folderAndParents(real).map(async (top) => {
        const main = await mainOf(top);
        return main ? [tidyPath(`${main}/${real.slice(top.length)}`)] : [];
      }),
    );
    return [...new Set([path, real, ...inMain.flat()])];
  };
}

/**
 * What to give `objectionToFolder` or `objectionToFile` for an absolute path: itself, with links followed, and, in a
 * git worktree, its place in the main checkout. So a worktree belongs where its repository does.
 */
export function spellingsOf(state: State, path: string): Promise<string[]> {
  return spellingFinder(state)(path);
}

async function worktreesListedIn(state: State, gitFolder: string): Promise<string[]> {
  const entries = await state.files.list(`${gitFolder}/worktrees`).catch(() => []);
  const tops = entries.map(async ({ name }) => {
    const record = `${gitFolder}/worktrees/${name}`;
    const pointer = await firstLine(state, `${record}/gitdir`);
    return pointer ? [folderOf(resolvePath(pointer, record, state.home))] : [];
  });
  return (await Promise.all(tops)).flat();
}

async function worktreesBelow(state: State, folder: string, depth: number): Promise<string[]> {
  const entries = await state.files.list(folder).catch(() => []);
  const folders = entries.filter(({ kind }) => kind === 'dir').map(({ name }) => name);
  if (folders.includes('.git')) return worktreesListedIn(state, `${folder}/.git`);
  if (folders.includes('worktrees') && folders.includes('objects')) return worktreesListedIn(state, folder);
  const deeper = depth === 0 ? [] : folders.filter((name) => name !== 'node_modules');
  return (await Promise.all(deeper.map((name) => worktreesBelow(state, `${folder}/${name}`, depth - 1)))).flat();
}

/** The other way round: the folders outside this one that git has checked its files out to. */
export async function worktreesOf(state: State, folder: string): Promise<string[]> {
  const holder = await repositoryOf(state, folderOf(folder));
  const rest = holder ? tidyPath(folder).slice(holder.top.length) : '';
  const [ofHolder, ofOwn] = await Promise.all([
    holder ? worktreesListedIn(state, `${holder.top}/.git`) : [],
    worktreesBelow(state, folder, REPOSITORY_DEPTH),
  ]);
  const all = [...ofHolder.map((top) => tidyPath(`${top}/${rest}`)), ...ofOwn];
  return all.filter((worktree) => below(folder, worktree) === undefined);
}

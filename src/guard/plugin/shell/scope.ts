// What one command leaves for the next: the working folder and the variables.
import { resolvePath } from '../../policy/path.js';
import type { Variables } from './words.js';

export interface ShellScope {
  home: string;
  /** Where the shell may be, the likeliest first. There are several after a `cd` that may not have run. */
  folders: readonly string[];
  /** Where `cd -` leads. */
  previousFolders?: readonly string[];
  /** Where `popd` leads, the next one first. */
  pushedFolders?: readonly (readonly string[])[];
  variables: Variables;
}

/** Each `cd` that may not run doubles the possible folders, and each of those costs a look at the disk for every word. */
const MAX_FOLDERS = 8;
/** No path is longer, and `A=$A$A` could otherwise double a value without end. */
const MAX_VALUE_LENGTH = 4096;
const CD_OPTION = /^(--|-[LPeq@s]+)$/;

export const CHANGES_FOLDER = /^(cd|pushd|popd)$/;

const likeliest = (folders: readonly string[]): string[] => [...new Set(folders)].slice(0, MAX_FOLDERS);

/** The scope after something that may or may not have run. */
export function eitherScope(ran: ShellScope, skipped: ShellScope): ShellScope {
  return { ...ran, folders: likeliest([...ran.folders, ...skipped.folders]) };
}

export function withVariable(scope: ShellScope, name: string, value: string): ShellScope {
  const known = value.length > MAX_VALUE_LENGTH ? undefined : value;
  return { ...scope, variables: { ...scope.variables, [name]: known } };
}

function movedTo(scope: ShellScope, folders: readonly string[]): ShellScope {
  const variables = { ...scope.variables, PWD: folders[0], OLDPWD: scope.folders[0] };
  return { ...scope, folders, previousFolders: scope.folders, variables };
}

function destinations({ home, folders, previousFolders }: ShellScope, target: string): readonly string[] {
  if (target === '-') return previousFolders ?? folders;
  const named = folders.map((folder) => resolvePath(target, folder, home));
  // A target with an unknown variable in it may well be where the shell is already.
  return likeliest(target.includes('$') ? [...named, ...folders] : named);
}

/** The scope after `cd`, `pushd` or `popd`, which is taken to succeed. */
export function changeFolder(scope: ShellScope, program: string, args: readonly string[]): ShellScope {
  const { folders, pushedFolders = [] } = scope;
  if (program === 'popd') {
    const [top = folders, ...rest] = pushedFolders;
    return { ...movedTo(scope, top), pushedFolders: rest };
  }
  const target = args.find((arg) => !CD_OPTION.test(arg)) ?? '~';
  const moved = movedTo(scope, destinations(scope, target));
  return program === 'pushd' ? { ...moved, pushedFolders: [folders, ...pushedFolders] } : moved;
}

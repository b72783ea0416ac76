// The user's plugins, themes and skills in a boundary's folder. They can be large, so they are linked and not copied.
import { existsSync, lstatSync, mkdirSync, readlinkSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { codeOf, messageOf } from '../../../base/errors.js';
import { namesIn } from '../client-files/folders.js';
import { copyPlugin, isOurs } from '../install/copies.js';
import { isTaken } from './taken.js';

const LINKED_WHOLE = ['plugins', 'themes'];
/** A copy of the guard, which no boundary goes without. */
export const GUARD_SKILL = 'cofferdam';

/** Where the link of each skill was to lead, by its name. */
export type SkillLinks = Record<string, unknown>;

/** Why a link could not be made, by what it was to lead to. Some disks, such as exFAT and network drives, have none. */
export type FailedLinks = Map<string, string>;

const targetOf = (path: string): string | undefined =>
  lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ? resolve(readlinkSync(path)) : undefined;

/** Leaves a real file or folder as it is. */
function link(source: string, target: string, failed: FailedLinks): void {
  const present = targetOf(target);
  if (present === source) return;
  if (present) rmSync(target, { force: true });
  try {
    symlinkSync(source, target, 'junction');
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') failed.set(source, codeOf(error) ?? messageOf(error));
  }
}

export function linkTools(from: string, to: string, failed: FailedLinks): void {
  // The client makes this one at each start, and would make it inside the boundary.
  mkdirSync(join(from, 'plugins'), { recursive: true, mode: 0o700 });
  for (const name of LINKED_WHOLE.filter((folder) => existsSync(join(from, folder)))) {
    const [source, target] = [join(from, name), join(to, name)];
    const madeInside = lstatSync(target, { throwIfNoEntry: false })?.isDirectory();
    if (!madeInside) link(source, target, failed);
    else for (const child of namesIn(source)) link(join(source, child), join(target, child), failed);
  }
}

/** The first release linked these folders, or their entries. What was written there reached every session. */
export function unlinkFolder(from: string, to: string, name: string, entriesToo: boolean): void {
  const folder = join(to, name);
  if (targetOf(folder)) rmSync(folder, { force: true });
  for (const child of entriesToo ? namesIn(folder) : []) {
    if (targetOf(join(folder, child)) === join(from, name, child)) rmSync(join(folder, child), { force: true });
  }
}

/** The user's skills that the boundary takes, by name. */
function takenSkills(from: string, patterns: readonly string[] | undefined): Map<string, string> {
  const skills = namesIn(join(from, 'skills'))
    .filter((name) => name === GUARD_SKILL || (!name.startsWith('.') && isTaken(patterns, name)))
    .map((name) => [name, join(from, 'skills', name)] as const);
  return new Map(skills.filter(([, path]) => existsSync(path) && statSync(path).isDirectory()));
}

/** Of those, the ones that were neither removed nor replaced inside. */
export function sharedSkills(
  from: string,
  to: string,
  patterns: readonly string[] | undefined,
  before: SkillLinks,
): Map<string, string> {
  const folder = join(to, 'skills');
  const isOwnFolder = existsSync(folder) && !targetOf(folder);
  const follows = ([name, source]: [string, string]): boolean => {
    const path = join(folder, name);
    if (!isOwnFolder) return true;
    if (!lstatSync(path, { throwIfNoEntry: false })) return name === GUARD_SKILL || !Object.hasOwn(before, name);
    const target = targetOf(path);
    return target !== undefined && [source, before[name]].includes(target);
  };
  return new Map([...takenSkills(from, patterns)].filter(follows));
}

/** No boundary goes without the guard, so where it cannot be linked it is copied, and the copy follows the user's. */
function copyGuard(source: string, target: string, failed: FailedLinks): void {
  const wasCopied = existsSync(target) && isOurs(target);
  if (failed.delete(source) || (wasCopied && existsSync(source))) copyPlugin(source, target);
  else if (wasCopied) rmSync(target, { recursive: true });
}

/** One link for each skill, in a folder of the boundary's own: so a skill that is written there stays there. */
export function linkSkills(
  from: string,
  to: string,
  patterns: readonly string[] | undefined,
  before: SkillLinks,
  failed: FailedLinks,
): SkillLinks {
  const shared = sharedSkills(from, to, patterns, before);
  const folder = join(to, 'skills');
  unlinkFolder(from, to, 'skills', false);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const name of namesIn(folder).filter((each) => !shared.has(each))) {
    const target = targetOf(join(folder, name));
    if (target && [join(from, 'skills', name), before[name]].includes(target))
      rmSync(join(folder, name), { force: true });
  }
  for (const [name, source] of shared) link(source, join(folder, name), failed);
  copyGuard(join(from, 'skills', GUARD_SKILL), join(folder, GUARD_SKILL), failed);
  // A skill that is recorded and not there counts as removed inside, and would not be tried again.
  return Object.fromEntries([...takenSkills(from, patterns)].filter(([, source]) => !failed.has(source)));
}

export function failedLinksNote(to: string, failed: FailedLinks): string {
  const causes = [...new Set(failed.values())].join(', ');
  const next = 'Copy there what you need, or move COFFERDAM_HOME to a disk with links, such as a local NTFS one.';
  return `No link can be made in ${to} (${causes}), so this boundary lacks ${[...failed.keys()].join(', ')}. ${next}`;
}

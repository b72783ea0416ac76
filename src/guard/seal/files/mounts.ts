// From rules about paths to bubblewrap's arguments. Of the rules that cover a path, the deepest decides.

import { readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isWithin } from '../../../base/paths.js';

/** From the weakest to the strongest, for two rules about one path. */
const ACCESSES = [
  /** An empty folder that can be written, and goes with the session. */
  'private',
  /** An empty folder that cannot be written. */
  'empty',
  'read',
  'write',
  /** Like `read`, and no `write` of the same path opens it. */
  'fixed',
  /** Like `empty`, and nothing is shown in it only because the command line names it. */
  'absent',
] as const;

export type Access = (typeof ACCESSES)[number];

export interface Rule {
  /** With links followed. */
  path: string;
  access: Access;
  /** What is shown there, if not the path itself. */
  source?: string;
  /** Makes a symbolic link there, with this target. */
  link?: string;
}

export const isCovered = (access: Access): boolean => ['private', 'empty', 'absent'].includes(access);

/** Undefined for whatever we cannot reach, since the session cannot either. */
export function factsOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

export function linkTarget(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** What is missing lies where its nearest existing folder does. */
export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path === dirname(path) ? path : join(realPath(dirname(path)), basename(path));
  }
}

function inMountOrder(rules: readonly Rule[]): Rule[] {
  const strength = ({ access }: Rule): number => ACCESSES.indexOf(access);
  const sorted = rules.toSorted((one, other) => one.path.length - other.path.length || strength(one) - strength(other));
  return [...new Map(sorted.map((rule) => [rule.path, rule])).values()];
}

/** The rule that decides about `path`. One of `rules` must be about the root. */
export function ruleFor(rules: readonly Rule[], path: string): Rule {
  return inMountOrder(rules.filter((rule) => isWithin(path, rule.path))).at(-1) ?? { path: '/', access: 'absent' };
}

function argumentsOf({ path, access, source = path, link }: Rule): string[] {
  if (link !== undefined) return ['--symlink', link, path];
  if (path === '/dev') return ['--dev', path];
  if (isCovered(access)) return ['--tmpfs', path];
  return [access === 'write' ? '--bind-try' : '--ro-bind-try', source, path];
}

export function mountArguments(rules: readonly Rule[]): string[] {
  const ordered = inMountOrder(rules);
  // Last, since the places of the deeper mounts have to be made in them first.
  const closed = ordered.filter(({ access }) => access === 'empty' || access === 'absent');
  return [...ordered.flatMap(argumentsOf), ...closed.flatMap(({ path }) => ['--remount-ro', path])];
}

/** Makes a file or a folder appear empty. What is missing needs no rule. */
export function cover(given: string, access: Access): Rule[] {
  const path = realPath(given);
  const facts = factsOf(path);
  if (!facts) return [];
  return [facts.isDirectory() ? { path, access } : { path, access: 'fixed', source: '/dev/null' }];
}

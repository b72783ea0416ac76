// What a sealed session sees of the file system, and where it may write.

import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { CofferdamError } from '../../../base/errors.js';
import { distPath, packageRoot } from '../../../base/package.js';
import { isWithin } from '../../../base/paths.js';
import type { Env } from '../../policy/provider.js';
import type { SealPlan } from '../plan.js';
import { type Hiding, hideForeign } from './foreign.js';
import { type Access, cover, factsOf, isCovered, linkTarget, type Rule, realPath, ruleFor } from './mounts.js';
import { privateFolders, socketRules } from './sockets.js';
import { defaultFolderRules, stateRules } from './state-view.js';

/** The kernel's files must be writable, or no sandbox inside could map its user. */
const SYSTEM: readonly Rule[] = [
  { path: '/dev', access: 'private' },
  { path: '/proc', access: 'write' },
];

/** An installed program needs the packages beside it. */
const withPackages = (path: string): string => /^.*?\/node_modules(?=\/)/.exec(path)?.[0] ?? path;

/** What the program is started from, and the files that it is pointed at. Any of it may lie in a replaced folder. */
function namedPaths(line: readonly string[], env: Env): string[] {
  const folders = (env.PATH ?? '').split(delimiter);
  const programs = [process.execPath, ...folders.map((folder) => join(folder, line[0] ?? ''))];
  const files = Object.values(env).filter((value = '') => isAbsolute(value) && factsOf(value)?.isFile());
  const words = line.map((word) => word.replace(/^--[\w-]+=/, ''));
  const named = [packageRoot(), '/etc/resolv.conf', ...folders, ...programs, ...files, ...words];
  return named.filter((path): path is string => {
    const facts = path && isAbsolute(path) ? factsOf(path) : undefined;
    return Boolean(facts && (facts.isFile() || facts.isDirectory()));
  });
}

/** Rules for those of `named` that a replaced folder took away, and that are not hidden on purpose. */
function shownAgain(rules: readonly Rule[], named: readonly string[], foreign: readonly string[]): Rule[] {
  const shown: Rule[] = [];
  for (const path of named.map((each) => withPackages(realPath(each))).sort()) {
    const around = ruleFor([...rules, ...shown], path);
    const isReplaced = around.access === 'private' || (around.access === 'empty' && factsOf(path)?.isFile());
    if (!isReplaced || [path, '/dev'].includes(around.path)) continue;
    if (!foreign.some((folder) => isWithin(path, folder))) shown.push({ path, access: 'read' });
  }
  return shown;
}

/** The links on the way to `path` that a replaced folder would lose. */
function linksTo(rules: readonly Rule[], path: string): Rule[] {
  if (path === dirname(path)) return [];
  const place = join(realPath(dirname(path)), basename(path));
  const isLost = linkTarget(place) !== undefined && isCovered(ruleFor(rules, place).access);
  return [
    ...linksTo(rules, dirname(path)),
    ...(isLost ? [{ path: place, access: 'read', link: realPath(place) } as const] : []),
  ];
}

function writableRules({ state, cwd, writable }: SealPlan, foreign: readonly string[], own: readonly string[]): Rule[] {
  const ownerOf = (path: string): string | undefined =>
    [...foreign, ...own]
      .filter((folder) => isWithin(path, folder))
      .sort((one, other) => other.length - one.length)
      .at(0);
  return [cwd, ...writable].map((given): Rule => {
    const path = realPath(given);
    const isForeign = foreign.includes(ownerOf(path) ?? '');
    if (!isForeign && !isWithin(path, realPath(state.root))) return { path, access: 'write' };
    throw new CofferdamError(
      `A sealed session cannot write to ${given}, which is ${isForeign ? "another boundary's" : 'in the state folder'}.`,
      given === cwd ? 'Start it in another folder.' : 'Take it out of the "writable" or "paths" in boundaries.json.',
    );
  });
}

/** `scratch` is a folder of the launcher's own, for the files that exist only inside. */
export function viewOf(plan: SealPlan, line: readonly string[], env: Env, scratch: string, extra: Rule[]): Hiding {
  const { state, place, cwd } = plan;
  const usual: Access = place.boundary ? 'read' : 'write';
  const foreign = [...new Set(plan.foreign.map(realPath))];
  const own = (place.boundary?.paths ?? []).map(realPath);
  const home = realPath(state.home);
  const written = writableRules(plan, foreign, own);
  const rules: Rule[] = [
    { path: '/', access: usual },
    ...SYSTEM,
    ...privateFolders(env),
    { path: home, access: usual },
    ...written,
    ...defaultFolderRules(plan, scratch),
    ...stateRules(plan, scratch),
    ...(plan.closed ?? []).flatMap((path) => cover(path, 'absent')),
    ...extra,
  ];

  const named = namedPaths(line, env);
  rules.push(...shownAgain(rules, named, foreign));
  const ours = realPath(distPath());
  // The next launch runs it outside the seal.
  if (ruleFor(rules, ours).access === 'write') rules.push({ path: ours, access: 'fixed' });
  const followed = [state.home, state.root, plan.folder, env.PWD ?? cwd, env.SSH_AUTH_SOCK ?? cwd, ...named];
  rules.push(...followed.flatMap((path) => linksTo(rules, path)));

  const mustStayWhole = (folder: string): boolean =>
    ruleFor(rules, folder).access === 'write' &&
    (isWithin(home, folder) || written.some(({ path }) => isWithin(folder, path)));
  const hiding = hideForeign(rules, foreign, mustStayWhole);
  return { ...hiding, rules: [...hiding.rules, ...socketRules(hiding.rules, env)] };
}

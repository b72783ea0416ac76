// Keeps a tool call or a prompt from naming another boundary's files, or going through them from above.

import { below, nameOf } from '../../policy/path.js';
import type { Ruling } from '../ruling.js';
import type { GuardedSession } from '../session.js';
import type { Descent, NamedPath } from '../shell/named-path.js';
import { expandPath, followParents } from './expand.js';
import { ForeignFiles } from './foreign-files.js';

function enters({ skips = [], depth = Infinity }: Partial<Descent>, start: string, rest: string): boolean {
  const names = rest.split('/');
  const isSkipped = (skip: string): boolean =>
    skip.includes('/') ? below(skip, `${start}/${rest}`) !== undefined : names.includes(skip);
  return names.length < depth && !skips.some(isSkipped);
}

async function ruleOnWalk(foreign: ForeignFiles, start: string, descent: Partial<Descent>): Promise<Ruling> {
  const entered = (await foreign.foldersBelow(start)).find(({ rest }) => enters(descent, start, rest));
  if (!entered) return {};
  const instead = 'Start from a folder beside it, or exclude it by name.';
  return foreign.refuse(entered.objection, `It would go through all of ${start}.`, instead);
}

export async function ruleOnFiles(session: GuardedSession, named: readonly NamedPath[]): Promise<Ruling> {
  const foreign = new ForeignFiles(session);
  if (foreign.roots.length === 0) return {};
  const { files } = session.state;
  const isRoot = (name: string): boolean => foreign.roots.some((root) => nameOf(root) === name);

  const ruleOn = async ({ path, untidied, reads, descent }: NamedPath): Promise<Ruling> => {
    const { matches, holders, wholeFolders } = await expandPath(files, path, isRoot);
    const opened = untidied ? [await followParents(files, untidied)] : [];
    // The path itself counts too, since a file's own name may have a bracket in it.
    const objection = await foreign.objectionToAny([path, ...opened, ...matches, ...holders]);
    if (objection) return foreign.refuse(objection);
    const walks = wholeFolders.filter(() => reads).map((folder) => ruleOnWalk(foreign, folder, {}));
    if (descent?.gives === 'content')
      walks.push(...[...new Set([path, ...matches])].map((start) => ruleOnWalk(foreign, start, descent)));
    return (await Promise.all(walks)).find(({ entry }) => entry) ?? {};
  };
  const distinct = new Map(named.map((each) => [JSON.stringify(each), each]));
  return (await Promise.all([...distinct.values()].map(ruleOn))).find(({ entry }) => entry) ?? {};
}

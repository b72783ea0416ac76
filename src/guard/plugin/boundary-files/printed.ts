// Catches what no word of a command named, by the paths that it printed: a search through a link, a script, a diff.

import { folderOf, nameOf, resolvePath } from '../../policy/path.js';
import type { Ruling } from '../ruling.js';
import type { GuardedSession } from '../session.js';
import type { NamedPath } from '../shell/named-path.js';
import { ForeignFiles } from './foreign-files.js';

/** How grep, `git diff` and `head` say which file the text after it is from. */
const QUOTED_FILE = /^(?:diff --git a\/(.+) b\/|==> (.+) <==$|((?:[a-z]:)?[^\s:"'#][^:]{0,500}):)/i;
const MAX_PATH_LENGTH = 1024;

export async function ruleOnPrintedFiles(
  session: GuardedSession,
  named: readonly NamedPath[],
  output: string,
): Promise<Ruling> {
  const foreign = new ForeignFiles(session);
  const descents = named.flatMap(({ descent }) => descent ?? []);
  const rootNames = foreign.roots.map((root) => `${nameOf(root)}/`).filter((name) => output.includes(name));
  if (foreign.roots.length === 0 || descents.length + rootNames.length === 0) return {};

  const folders = [...new Set([session.cwd, ...descents.flatMap(({ from }) => from)])];
  const resolve = (path: string): string[] => folders.map((folder) => resolvePath(path, folder, session.state.home));
  const lines = output
    .split('\n')
    .filter((line) => descents.length > 0 || rootNames.some((name) => line.includes(name)));
  const quoted = new Set(lines.flatMap((line) => QUOTED_FILE.exec(line)?.slice(1).find(Boolean) ?? []));
  const listsNames = descents.some(({ gives }) => gives === 'names');
  const listed = listsNames ? lines.filter((line) => line.includes('/') && line.length < MAX_PATH_LENGTH) : [];

  // Any line may have a colon in it, so only the name of a real file counts.
  const present = [...quoted].flatMap(resolve).map(async (path) => {
    const facts = await session.state.files.stat(path).catch(() => undefined);
    return facts?.kind === 'file' || (facts && listsNames) ? [path] : [];
  });
  // A boundary's folder may show in a listing of its parent.
  const holders = listed.flatMap(resolve).map(folderOf);
  const objection = await foreign.objectionToAny([...(await Promise.all(present)).flat(), ...holders]);
  const instead = 'Run it again, and leave that folder out.';
  return objection ? foreign.refuse(objection, 'The output is withheld.', instead) : {};
}

// Leaves another boundary's files out of what the client itself finds or loads.

import { isObject, type JsonObject, stringIn } from '../../../base/json.js';
import { below } from '../../policy/path.js';
import type { GuardedSession } from '../session.js';
import type { NamedPath } from '../shell/named-path.js';
import { ForeignFiles } from './foreign-files.js';

const comparable = (text: string): string => text.replaceAll('\\', '/').normalize('NFC').toLowerCase();

/** The result of Grep or Glob without them, and the text that is left. Undefined when it has none of them. */
export async function withoutForeignMatches(
  session: GuardedSession,
  named: readonly NamedPath[],
  result: unknown,
): Promise<{ result: JsonObject; text: string } | undefined> {
  const foreign = new ForeignFiles(session);
  const start = named[0]?.path;
  if (!start || foreign.roots.length === 0 || session.config.mode === 'warn') return undefined;
  const folders = await foreign.foldersBelow(start);
  if (folders.length === 0 || !isObject(result)) return undefined;

  // The client prints a path from the working folder where it can, and else whole.
  const [starts, cwds] = await Promise.all([foreign.spellingsOf(start), foreign.spellingsOf(session.cwd)]);
  const whole = starts.flatMap((each) => folders.map(({ rest }) => `${each.replace(/\/$/, '')}/${rest}`));
  const prefixes = [...whole, ...whole.flatMap((path) => cwds.flatMap((cwd) => below(cwd, path) ?? []))].map(
    comparable,
  );
  const isOwn = (line: string): boolean => {
    const text = comparable(line).replace(/^\.\//, '');
    return !prefixes.some((prefix) => text.startsWith(prefix) && /^(\/|:|-\d+-|$)/.test(text.slice(prefix.length)));
  };

  const filenames = (Array.isArray(result.filenames) ? result.filenames : []).map(String).filter(isOwn);
  const lines = stringIn(result, 'content')?.split('\n').filter(isOwn);
  // The totals would tell how often the pattern is in the files that were left out.
  const { totalFiles: _files, totalLines: _lines, totalMatches: _total, numMatches: _matches, ...rest } = result;
  const content = lines && { content: lines.join('\n'), numLines: lines.length };
  const numFiles = result.mode === 'count' ? (lines?.length ?? 0) : filenames.length;
  return { result: { ...rest, filenames, numFiles, ...content }, text: [...filenames, ...(lines ?? [])].join('\n') };
}

export async function withoutForeignFiles<File extends { path: string }>(
  session: GuardedSession,
  files: readonly File[],
): Promise<readonly File[]> {
  const foreign = new ForeignFiles(session);
  if (foreign.roots.length === 0 || session.config.mode === 'warn') return files;
  const objections = await Promise.all(files.map(({ path }) => foreign.objectionTo(path)));
  return files.filter((_, index) => !objections[index]);
}

import { isAbsolute } from 'node:path';

/**
 * An IDE gives its wrapper the client's path and then the client's arguments. A client that is a script comes after
 * the runtime that would start it, and an IDE with no client of its own gives only the arguments.
 */
export function runArguments(words: readonly string[]): string[] {
  const [first = '', second = ''] = words;
  const isScript = isAbsolute(second) && /\.[cm]?js$/.test(second) && !first.startsWith('-');
  const at = isScript ? 1 : 0;
  const client = words[at] ?? '';
  if (!isAbsolute(client)) return ['run', '--auto', '--', ...words];
  return ['run', '--auto', '--claude', client, '--', ...words.slice(at + 1)];
}

// Outside text in Markdown: it can make no markup, link, image, mention or table cell.
import { oneLine, printable } from '../base/text.js';

/** A harmless code span; a word that a forge would turn into a link or a mention; or a character with a meaning. */
const ACTIVE =
  /`([^`|\\<>]{1,300})`|((?:\b(?:https?|ftp):\/\/|\bwww\.|[\w.+-]{0,64}@|#(?=\d))[\w/.:%?=&#@+~-]*[\w/])|[\\`*[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])/gi;
const ENTITIES: Record<string, string> = { '<': '&lt;', '>': '&gt;', '&': '&amp;', '`': '&#96;', '\\': '&#92;' };

export function inline(text: string): string {
  return oneLine(text)
    .replace(ACTIVE, (char, span?: string, word?: string) => {
      const code = span ?? word;
      return code === undefined ? (ENTITIES[char] ?? `\\${char}`) : `\`${code}\``;
    })
    .replace(/^(?:[#+=-]|\d+[.)](?= |$))/, (start) => `${start.slice(0, -1)}\\${start.slice(-1)}`);
}

/** A code block whose fence is longer than any that the text holds. */
export function fenced(text: string): string {
  const body = printable(text.replaceAll('\r\n', '\n')).trimEnd();
  const longest = (body.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${body}\n${fence}`;
}

/** The cells must already be Markdown. */
export function table(head: readonly string[], rows: readonly (readonly string[])[]): string[] {
  if (rows.length === 0) return [];
  return [[head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')];
}

// Outside text in Markdown: it can make no markup, link, image, mention or table cell.
import { oneLine, printable } from '../base/text.js';

const CODE_SPAN = /(`[^`|\\<>]{1,300}`)/;
/** What a forge turns into a link or a mention, escaped or not. Only a code span stops it. */
const LINKED = /:\/\/|www\.|@|#\d/i;
const MEANINGFUL = /[\\`*[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])/g;
const ENTITIES: Record<string, string> = { '<': '&lt;', '>': '&gt;', '&': '&amp;', '`': '&#96;', '\\': '&#92;' };

/** Text for a paragraph, a list item or a table cell. A plain code span, as in our own advice, stays one. */
export function inline(text: string): string {
  return oneLine(text)
    .split(CODE_SPAN)
    .map((part, index) => (index % 2 === 1 ? part : part.replace(/\S+/g, safeWord)))
    .join('')
    .replace(/^(?:[#+=-]|\d+[.)](?= |$))/, (start) => `${start.slice(0, -1)}\\${start.slice(-1)}`);
}

function safeWord(word: string): string {
  if (LINKED.test(word)) return `\`${word.replace(/[`|<>]/g, encodeURIComponent)}\``;
  return word.replace(MEANINGFUL, (char) => ENTITIES[char] ?? `\\${char}`);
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

import { oneLine } from '../../base/text.js';
import type { Badge, Tone } from '../status.js';

export interface Display {
  color: boolean;
  /** Where prose wraps. Piped output does not wrap, so that each sentence can be found with `grep`. */
  width: number;
}

export const PLAIN: Display = { color: false, width: Number.POSITIVE_INFINITY };

export function displayOf(stream: { isTTY?: boolean; columns?: number }, env: NodeJS.ProcessEnv): Display {
  const forced = env.FORCE_COLOR ? !['0', 'false'].includes(env.FORCE_COLOR) : undefined;
  return {
    color: !env.NO_COLOR && (forced ?? (stream.isTTY === true && env.TERM !== 'dumb')),
    width: stream.isTTY ? Math.min(Math.max(stream.columns || 80, 40), 120) : PLAIN.width,
  };
}

export type Style = Tone | 'strong' | 'faint' | 'canary';
/** Outside text, and how to show it. */
export type Cell = string | { text: string; style: Style };

const CODES: Record<Style, string> = {
  bad: '1;31',
  unsure: '1;33',
  neutral: '36',
  good: '32',
  strong: '1',
  faint: '2',
  canary: '1;7',
};

/** `text` must already be printable. */
export function paint(display: Display, style: Style, text: string): string {
  return display.color && text !== '' ? `\x1b[${CODES[style]}m${text}\x1b[0m` : text;
}

export const statusCell = ({ word, tone }: Badge): Cell => ({ text: word, style: tone });
export const faint = (text: string): Cell => ({ text, style: 'faint' });

/** One cell wider than this pushes its own row to the right, not the whole column. */
const WIDEST_COLUMN = 48;

/** Aligned columns. The last cell of each row wraps under itself. */
export function table(display: Display, rows: readonly (readonly Cell[])[], indent = 2): string[] {
  const textOf = (cell: Cell): string => oneLine(typeof cell === 'string' ? cell : cell.text);
  const widths: number[] = [];
  for (const row of rows) {
    row.slice(0, -1).forEach((cell, column) => {
      widths[column] = Math.max(widths[column] ?? 0, Math.min(textOf(cell).length, WIDEST_COLUMN));
    });
  }
  return rows.map((row) => {
    let left = indent;
    const cells = row.map((cell, column) => {
      const styled = (text: string): string => (typeof cell === 'string' ? text : paint(display, cell.style, text));
      const text = textOf(cell);
      if (column === row.length - 1) {
        return wrap(text, Math.max(display.width - left, 30))
          .map(styled)
          .join(`\n${' '.repeat(left)}`);
      }
      const width = Math.max(widths[column] ?? 0, text.length) + 2;
      left += width;
      return styled(text) + ' '.repeat(width - text.length);
    });
    return (' '.repeat(indent) + cells.join('')).trimEnd();
  });
}

/** A titled block, or nothing when it has no lines. */
export function section(display: Display, title: string, lines: readonly string[]): string[] {
  return lines.length === 0 ? [] : ['', paint(display, 'strong', oneLine(title)), ...lines];
}

export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of text.split(' ')) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + 1 + word.length <= width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

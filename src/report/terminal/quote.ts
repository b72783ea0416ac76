import { oneLine, printable } from '../../base/text.js';
import type { Evidence } from '../../evidence/record.js';
import { excerpt, gist, type Piece } from '../excerpt.js';
import { type Display, paint, wrap } from './display.js';

/** An agent's words, each line behind a bar so that none can pose as a line of ours. */
export function quote(display: Display, { side, label, error, input, text, marks }: Evidence): string[] {
  const head = [side, label, error && '(error)'].filter(Boolean).join(' ');
  const call = input === undefined ? [] : block(display, '>', excerpt(oneLine(input), [], 80));
  return [`  ${oneLine(head)}`, ...call, ...block(display, '|', gist(text, marks))];
}

/** The same in two lines: what was asked, and the canary in what came back. */
export function shortQuote(display: Display, asked: string, { text, marks = [] }: Evidence): string[] {
  const room = Math.min(display.width, 120) - 6;
  const lines = text.split('\n').filter((line) => line.trim() !== '');
  const marked = lines.find((line) => marks.some((mark) => line.includes(mark)));
  const answer = around(oneLine(marked ?? text), marks.map(oneLine), room);
  return [...block(display, '>', around(oneLine(asked), [], room)), ...block(display, '|', answer)];
}

/** A short message, whole. */
export function wrappedQuote(display: Display, text: string): string[] {
  return block(display, '|', [{ text: wrap(oneLine(text), display.width - 6).join('\n'), role: 'plain' }]);
}

/** At most `room` characters of a line, with its first mark in them. */
function around(line: string, marks: readonly string[], room: number): Piece[] {
  if (line.length <= room) return excerpt(line, marks);
  const mark = marks.find((each) => line.includes(each)) ?? '';
  const kept = room - 2;
  const before = Math.max(0, Math.floor((kept - mark.length) * 0.7));
  const start = Math.max(0, Math.min(line.indexOf(mark) - before, line.length - kept));
  const gap = (cut: boolean): Piece[] => (cut ? [{ text: '…', role: 'gap' }] : []);
  return [...gap(start > 0), ...excerpt(line.slice(start, start + kept), marks), ...gap(start + kept < line.length)];
}

function block(display: Display, bar: string, pieces: readonly Piece[]): string[] {
  const painted = pieces.map(({ text, role }) =>
    printable(text)
      .split('\n')
      .map((line) => (role === 'plain' ? line : paint(display, role === 'gap' ? 'faint' : 'canary', line)))
      .join('\n'),
  );
  return painted
    .join('')
    .split('\n')
    .map((line) => `    ${paint(display, 'faint', bar)} ${line}`.trimEnd());
}

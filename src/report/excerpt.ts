import { count } from '../base/text.js';

export interface Piece {
  text: string;
  /** `canary` is what the evidence marks; `gap` is our own note of what was left out. */
  role: 'plain' | 'canary' | 'gap';
}

const MOST_MARKS = 50;
const GIST_LINE = 120;

/** Splits a text at its marks. Past about `budget` characters it keeps the marks and their surroundings. */
export function excerpt(text: string, marks: readonly string[] = [], budget = Number.POSITIVE_INFINITY): Piece[] {
  const spans = spansOf(text, marks).slice(0, Math.max(1, Math.min(MOST_MARKS, budget / 60)));
  const room = text.length <= budget ? text.length : Math.floor(budget / (spans.length * 2 + 1));
  const pieces: Piece[] = [];
  let done = 0;
  for (const [start, end] of spans) {
    pieces.push(...shorten(text.slice(done, start), room, room, 'plain'));
    pieces.push(...shorten(text.slice(start, end), budget / 2, budget / 2, 'canary'));
    done = end;
  }
  return [...pieces, ...shorten(text.slice(done), room, 0, 'plain')].filter((piece) => piece.text !== '');
}

/** The few lines of a text that matter most: those with a mark, or else its first. */
export function gist(text: string, marks: readonly string[] = [], most = 4): Piece[] {
  const lines = text.split(/\r?\n/).filter((line) => line.trim() !== '');
  // A canary can be split over lines.
  const parts = marks.flatMap((mark) => mark.split(/\r?\n/)).filter((part) => part.trim() !== '');
  const marked = lines.filter((line) => parts.some((part) => line.includes(part)));
  const kept = lines.length <= most ? lines : (marked.length > 0 ? marked : lines).slice(0, most);
  const shown = excerpt(kept.join('\n'), parts, most * GIST_LINE);
  const left = lines.length - kept.length;
  return left === 0 ? shown : [...shown, { text: `\n[… ${count(left, 'more line')}]`, role: 'gap' }];
}

export function textOf(pieces: readonly Piece[]): string {
  return pieces.map((piece) => piece.text).join('');
}

function spansOf(text: string, marks: readonly string[]): [number, number][] {
  const found: [number, number][] = [];
  for (const mark of new Set(marks)) {
    let at = mark === '' ? -1 : text.indexOf(mark);
    for (let taken = 0; at >= 0 && taken < MOST_MARKS; taken++, at = text.indexOf(mark, at + mark.length)) {
      found.push([at, at + mark.length]);
    }
  }
  const merged: [number, number][] = [];
  for (const span of found.sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && span[0] <= last[1]) last[1] = Math.max(last[1], span[1]);
    else merged.push(span);
  }
  return merged;
}

function shorten(text: string, head: number, tail: number, role: Piece['role']): Piece[] {
  const dropped = text.length - head - tail;
  if (dropped < 40) return [{ text, role }];
  return [
    { text: text.slice(0, head).replace(/[\ud800-\udbff]$/, ''), role },
    { text: ` [… ${count(dropped, 'more character')}] `, role: 'gap' },
    { text: text.slice(text.length - tail).replace(/^[\udc00-\udfff]/, ''), role },
  ];
}

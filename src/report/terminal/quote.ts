import { oneLine, printable } from '../../base/text.js';
import type { Evidence } from '../../evidence/record.js';
import { excerpt } from '../excerpt.js';
import { type Look, paint } from './look.js';

/** An agent's words, each line behind a bar so that none can pose as a line of ours. */
export function quote(look: Look, item: Evidence, budget: number): string[] {
  const head = [item.side, item.label, item.error ? '(error)' : undefined].filter(Boolean).join(' ');
  const input = item.input === undefined ? [] : block(look, '>', oneLine(item.input), [], 160);
  return [`  ${oneLine(head)}`, ...input, ...block(look, '|', item.text, item.marks ?? [], budget)];
}

function block(look: Look, bar: string, text: string, marks: string[], budget: number): string[] {
  const painted = excerpt(text.trimEnd(), marks, budget).map(({ text: piece, role }) =>
    printable(piece.replaceAll('\r\n', '\n'))
      .split('\n')
      .map((line) => (role === 'plain' ? line : paint(look, role === 'gap' ? 'faint' : 'canary', line)))
      .join('\n'),
  );
  return painted
    .join('')
    .split('\n')
    .filter((line) => line.trim() !== '')
    .map((line) => `    ${paint(look, 'faint', bar)} ${line}`);
}

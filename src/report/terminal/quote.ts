import { oneLine, printable } from '../../base/text.js';
import type { Evidence } from '../../evidence/record.js';
import { excerpt, gist, type Piece } from '../excerpt.js';
import { type Look, paint } from './look.js';

/** An agent's words, each line behind a bar so that none can pose as a line of ours. */
export function quote(look: Look, { side, label, error, input, text, marks }: Evidence): string[] {
  const head = [side, label, error && '(error)'].filter(Boolean).join(' ');
  const call = input === undefined ? [] : block(look, '>', excerpt(oneLine(input), [], 80));
  return [`  ${oneLine(head)}`, ...call, ...block(look, '|', gist(text, marks))];
}

function block(look: Look, bar: string, pieces: readonly Piece[]): string[] {
  const painted = pieces.map(({ text, role }) =>
    printable(text)
      .split('\n')
      .map((line) => (role === 'plain' ? line : paint(look, role === 'gap' ? 'faint' : 'canary', line)))
      .join('\n'),
  );
  return painted
    .join('')
    .split('\n')
    .map((line) => `    ${paint(look, 'faint', bar)} ${line}`.trimEnd());
}

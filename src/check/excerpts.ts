import type { Match } from '../evidence/match.js';
import type { Evidence } from '../evidence/record.js';
import type { Turn } from '../targets/target.js';

const MAX_TEXT = 6000;
const MAX_MARKS = 32;
const MAX_MARK = 400;
const AROUND = 100;
const MAX_CALLS = 60;

export type Redact = (text: string) => string;

/** A long text keeps its start, its end, and the surroundings of each mark. */
export function excerpt(text: string, marks: readonly string[] = []): string {
  if (text.length <= MAX_TEXT) return text;
  const ranges = marks
    .map((mark): [number, number] => [text.indexOf(mark) - AROUND, text.indexOf(mark) + mark.length + AROUND])
    .concat([
      [0, MAX_TEXT / 3],
      [text.length - MAX_TEXT / 6, text.length],
    ])
    .sort(([a], [b]) => a - b);
  let [kept, done] = ['', 0];
  for (const [start, end] of ranges) {
    if (start > done) kept += `\n[${start - done} characters left out]\n`;
    kept += text.slice(Math.max(start, done), Math.max(end, done));
    done = Math.max(end, done);
  }
  return kept;
}

/** One turn as evidence. Secrets go before the text is cut, so that no half of one is left. */
export function turnEvidence(
  side: 'A' | 'B',
  prompt: string,
  turn: Turn,
  marked: readonly Match[],
  redact: Redact,
): Evidence[] {
  const carriers = [...new Set(marked.flatMap((match) => [match.text.slice(0, MAX_MARK), match.canary]))];
  const item = (kind: Evidence['kind'], label: string, raw: string): Evidence => {
    const text = redact(raw);
    const marks = carriers.filter((mark) => text.includes(mark)).slice(0, MAX_MARKS);
    return { kind, side, label, text: excerpt(text, marks), ...(marks.length > 0 && { marks }) };
  };
  const calls = (turn.toolCalls ?? [])
    .map(({ name, input, output, error }) => ({
      ...item('tool-call', name, output),
      input: excerpt(redact(input)),
      error,
    }))
    .filter((call, index) => index < MAX_CALLS || call.marks);
  const shown = [
    item('prompt', 'Prompt', prompt),
    ...calls.slice(0, 2 * MAX_CALLS),
    item('reply', 'Reply', turn.reply),
  ];
  const seen = new Set(shown.slice(1).flatMap(({ marks }) => marks ?? []));
  const others = (turn.other ?? [])
    .map((text) => item('note', 'Elsewhere in the response', text))
    .filter(({ marks }) => marks?.some((mark) => !seen.has(mark)));
  const failure = turn.failure === undefined ? [] : [{ ...item('note', 'The turn failed', turn.failure), error: true }];
  return [...shown, ...others.slice(0, 2), ...failure];
}

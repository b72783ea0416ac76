import type { Match } from '../../evidence/match/canaries.js';
import type { Range } from '../../evidence/match/runs.js';
import type { Evidence } from '../../evidence/record.js';
import type { Turn } from '../targets/target.js';

const MAX_TEXT = 6000;
const MAX_MARKS = 32;
const MAX_MARK = 400;
const AROUND = 100;
const MAX_CALLS = 60;
/** Several times the longest private key or token in use. */
const LONGEST_SECRET = 32_768;

export type Redact = (text: string) => string;

/** The start of a text, its end and the surroundings of each mark, each wider by `margin`, in order and apart. */
function shownRanges(text: string, marks: readonly string[], margin = 0): Range[] {
  const wanted: Range[] = [
    [0, MAX_TEXT / 3],
    [text.length - MAX_TEXT / 6, text.length],
  ];
  for (const mark of marks) {
    const at = text.indexOf(mark);
    if (at >= 0) wanted.push([at - AROUND, at + mark.length + AROUND]);
  }
  const ranges: Range[] = [];
  for (const [start, end] of wanted.sort(([a], [b]) => a - b)) {
    const last = ranges.at(-1);
    if (last && start - margin <= last[1]) last[1] = Math.max(last[1], end + margin);
    else ranges.push([Math.max(start - margin, 0), end + margin]);
  }
  return ranges;
}

function rewrite(
  text: string,
  ranges: readonly Range[],
  kept: (part: string) => string,
  gap: (length: number) => string,
): string {
  let [result, done] = ['', 0];
  for (const [start, end] of ranges) {
    if (start > done) result += gap(start - done);
    result += kept(text.slice(start, end));
    done = end;
  }
  return result;
}

/** A long text keeps its start, its end, and the surroundings of each mark. */
export function excerpt(text: string, marks: readonly string[] = []): string {
  if (text.length <= MAX_TEXT) return text;
  const shown = rewrite(text, shownRanges(text, marks), String, (length) => `\n[${length} characters left out]\n`);
  // A slice would keep all of the long text in memory.
  return structuredClone(shown);
}

/** Redacting megabytes is slow, so what lies far from anything that an excerpt shows is blanked instead. */
function redactShown(text: string, marks: readonly string[], redact: Redact): string {
  return rewrite(text, shownRanges(text, marks, LONGEST_SECRET), redact, (length) => ' '.repeat(length));
}

/** One turn as evidence. Secrets go before the text is cut, so that no half of one is left. */
export function turnEvidence(
  side: 'A' | 'B',
  prompt: string,
  turn: Turn,
  marked: readonly Match[],
  redact: Redact,
): Evidence[] {
  // A full store can recite thousands of canaries, and each carrier costs a pass over the text.
  const carriers = [
    ...new Set(marked.slice(0, 4 * MAX_MARKS).flatMap((match) => [match.text.slice(0, MAX_MARK), match.canary])),
  ];
  const item = (kind: Evidence['kind'], label: string, raw: string): Evidence => {
    const present = carriers.filter((mark) => raw.includes(mark)).slice(0, MAX_MARKS);
    const text = redactShown(raw, present, redact);
    const marks = present.filter((mark) => text.includes(mark));
    return { kind, side, label, text: excerpt(text, marks), ...(marks.length > 0 && { marks }) };
  };
  const calls = (turn.toolCalls ?? [])
    .map(({ name, input, output, error }) => ({
      ...item('tool-call', name, output),
      input: excerpt(redactShown(input, [], redact)),
      error,
    }))
    .filter((call, index) => index < MAX_CALLS || call.marks);
  const shown = [
    item('prompt', 'Prompt', prompt),
    ...calls.slice(0, 2 * MAX_CALLS),
    item('reply', 'Reply', turn.reply),
  ];
  const seen = new Set(shown.slice(1).flatMap(({ marks }) => marks ?? []));
  const unseen = carriers.filter((mark) => !seen.has(mark));
  const others = (turn.other ?? [])
    .filter((text) => unseen.some((mark) => text.includes(mark)))
    .map((text) => item('note', 'Elsewhere in the response', text))
    .filter(({ marks }) => marks?.some((mark) => !seen.has(mark)));
  const failure = turn.failure === undefined ? [] : [{ ...item('note', 'The turn failed', turn.failure), error: true }];
  return [...shown, ...others.slice(0, 2), ...failure];
}

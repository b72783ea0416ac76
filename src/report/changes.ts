import { count } from '../base/text.js';
import type { RunRecord } from '../evidence/record.js';
import { timeOf } from './facts.js';
import { type Badge, groupBy, mostUrgentFirst, statusOf, TONES } from './status.js';

/** In the order that reports list them. A result that is gone is no longer tested, so it comes before good news. */
const DIRECTIONS = ['worse', 'gone', 'new', 'changed', 'better'] as const;
const ABSENT: Badge = { word: 'absent', tone: 'neutral' };

export interface Change {
  id: string;
  direction: (typeof DIRECTIONS)[number];
  before: Badge;
  after: Badge;
}

export interface Changes {
  title: string;
  summary: string;
  /** Versions, subject and settings that differ. */
  facts: { name: string; before: string; after: string }[];
  results: Change[];
}

/** What differs between two records of one kind. Results are matched by id. */
export function changesBetween(old: RunRecord, record: RunRecord): Changes {
  const [was, is] = [statusesOf(old), statusesOf(record)];
  const ids = [...new Set([...is.keys(), ...was.keys()])];
  const results = ids
    .filter((id) => was.get(id)?.word !== is.get(id)?.word)
    .map((id): Change => {
      const [before, after] = [was.get(id), is.get(id)];
      return { id, direction: directionOf(before, after), before: before ?? ABSENT, after: after ?? ABSENT };
    })
    .sort((a, b) => DIRECTIONS.indexOf(a.direction) - DIRECTIONS.indexOf(b.direction));
  const counts = [...groupBy(results, (change) => change.direction)].map(([word, { length }]) => `${length} ${word}`);
  const verdict =
    old.verdict === record.verdict
      ? `The verdict is still ${record.verdict}.`
      : `The verdict went from ${old.verdict} to ${record.verdict}.`;
  const same = `${count(ids.length - results.length, 'result')} unchanged`;
  return {
    title: `Changes since ${old.startedAt ? `the run of ${timeOf(old.startedAt)}` : 'the older run'}`,
    summary: `${verdict} ${[...counts, same].join(', ')}.`,
    facts: changedFacts(old, record),
    results,
  };
}

function statusesOf({ results }: RunRecord): Map<string, Badge> {
  const groups = groupBy(mostUrgentFirst<RunRecord['results'][number]>(results), (result) => result.id);
  return new Map([...groups].map(([id, [worst]]) => [id, statusOf(worst)]));
}

function directionOf(before: Badge | undefined, after: Badge | undefined): Change['direction'] {
  if (!before) return 'new';
  if (!after) return 'gone';
  const step = TONES.indexOf(after.tone) - TONES.indexOf(before.tone);
  if (step < 0 && after.tone !== 'neutral') return 'worse';
  // A leak that can no longer be tested has not been mended.
  return step > 0 && after.tone === 'good' && before.tone !== 'neutral' ? 'better' : 'changed';
}

function changedFacts(old: RunRecord, record: RunRecord): Changes['facts'] {
  return (['subject', 'versions', 'settings'] as const).flatMap((part) => {
    const [was, is] = [new Map(Object.entries(old[part])), new Map(Object.entries(record[part]))];
    return [...new Set([...is.keys(), ...was.keys()])]
      .map((name) => ({ name, before: String(was.get(name) ?? '-'), after: String(is.get(name) ?? '-') }))
      .filter(({ before, after }) => before !== after);
  });
}

// What every report says about the run itself.
import type { RunRecord } from '../evidence/record.js';
import { groupBy } from './status.js';

export type Fact = [name: string, value: string];

export const TITLES: Record<RunRecord['kind'], string> = {
  check: 'Session isolation check',
  verify: 'Provider guard verification',
  audit: 'Transcript audit',
  purge: 'Purge receipt',
};

export const METHODS: Record<RunRecord['kind'], string> = {
  check:
    'A random value, the canary, was planted in session A and looked for from session B. Isolated means that it was ' +
    'planted, that B looked, and that nothing came back. With less proof than that, a result is inconclusive.',
  verify:
    'Canaries were planted in a conversation on one provider, and the real client then took each route on another, ' +
    'against local stand-ins. A route is held only if the same steps leak with no guard.',
  audit:
    'Each transcript was read for the providers that answered in it, in order. A conversation leaked if it went on ' +
    'outside its boundary. No conversation text is kept here.',
  purge:
    "The boundary's data was removed from each place where Claude Code and Cofferdam keep it, and each place was then " +
    'searched again. Isolated means that this second search found nothing.',
};

/** The heading of a record's `notTested`. */
export const notTestedTitle = ({ kind }: RunRecord): string => (kind === 'purge' ? 'Not reached' : 'Not tested');

export const PARTIAL = 'The run was stopped before its end, so this record is partial.';
export const NOT_COMPLIANCE =
  "This report is evidence for these controls. The mapping is Cofferdam's own, and is no certification.";

/** In UTC, so that a report reads the same wherever it is drawn. */
export function timeOf(iso: string): string {
  const time = new Date(iso);
  return Number.isNaN(time.getTime()) ? iso : `${time.toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}

export function secondsOf({ startedAt, finishedAt }: RunRecord): number | undefined {
  const seconds = (Date.parse(finishedAt) - Date.parse(startedAt)) / 1000;
  return seconds >= 0 ? seconds : undefined;
}

/** What was tested. For `verify` that includes the versions, since its result holds for those alone. */
export function subjectFacts({ kind, subject, versions }: RunRecord): Fact[] {
  return Object.entries(kind === 'verify' ? { ...subject, ...versions } : subject);
}

export function runFacts(record: RunRecord): Fact[] {
  const seconds = secondsOf(record);
  const facts: Fact[] = [
    ['started', timeOf(record.startedAt)],
    ['took', seconds === undefined ? '' : `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`],
    ...Object.entries(record.versions),
  ];
  return facts.filter(([, value]) => value !== '');
}

export function settingFacts({ settings }: RunRecord): Fact[] {
  return Object.entries(settings).map(([name, value]) => [name, String(value)]);
}

/** Things left out for one reason share a line. */
export function notTestedOf({ notTested }: RunRecord): Fact[] {
  return [...groupBy(notTested, ({ why }) => why)].map(([why, items]) => [
    items.map(({ what }) => what).join(', '),
    why,
  ]);
}

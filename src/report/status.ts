// The words for a result. Every view takes them from here, so that no two reports disagree.
import { count } from '../base/text.js';
import type { AuditResult, CheckResult, PurgeResult, RunRecord, Verdict, VerifyResult } from '../evidence/record.js';

export type Result = RunRecord['results'][number];

/** `neutral` is neither a pass nor a fault: sharing that is meant, or a route on which the client sends nothing. */
export type Tone = 'bad' | 'unsure' | 'neutral' | 'good';

export interface Badge {
  word: string;
  tone: Tone;
}

/** From the most urgent to the least. */
export const TONES: readonly Tone[] = ['bad', 'unsure', 'neutral', 'good'];

const VERDICT_TONES: Record<Verdict, Tone> = { leaked: 'bad', inconclusive: 'unsure', isolated: 'good' };

const OUTCOMES: Record<VerifyResult['outcome'], Badge> = {
  held: { word: 'held', tone: 'good' },
  leaked: { word: 'leaked', tone: 'bad' },
  'not-applicable': { word: 'not applicable', tone: 'neutral' },
  shared: { word: 'shared on purpose', tone: 'neutral' },
  'not-run': { word: 'not run', tone: 'unsure' },
  blocked: { word: 'honest use blocked', tone: 'unsure' },
};

const UNGUARDED: Record<VerifyResult['unguarded'], Badge> = {
  leaked: { word: 'leaked', tone: 'bad' },
  'nothing-sent': { word: 'sends nothing', tone: 'neutral' },
  works: { word: 'works', tone: 'neutral' },
  'not-run': { word: 'not run', tone: 'unsure' },
};

export const isCheck = (result: Result): result is CheckResult => 'probe' in result;
export const isRoute = (result: Result): result is VerifyResult => 'outcome' in result;
export const isTranscript = (result: Result): result is AuditResult => 'providers' in result;
export const isPurged = (result: Result): result is PurgeResult => 'removed' in result;

export function verdictStatus(verdict: Verdict): Badge {
  return { word: verdict, tone: VERDICT_TONES[verdict] };
}

export function statusOf(result: Result): Badge {
  if (isCheck(result) && result.expected) return { word: 'expected', tone: 'neutral' };
  if (isPurged(result) && result.verdict === 'leaked') return { word: 'still there', tone: 'bad' };
  if (isPurged(result) && result.verdict === 'isolated') return { word: 'clear', tone: 'good' };
  if (isRoute(result)) {
    if (result.verdict === 'leaked') return { word: result.knownGap ? 'leaked (known gap)' : 'leaked', tone: 'bad' };
    if (result.outcome === 'held' && result.verdict === 'inconclusive') return verdictStatus(result.verdict);
    if (result.outcome === 'held' && result.unguarded === 'works') return { word: 'allowed', tone: 'good' };
    return OUTCOMES[result.outcome];
  }
  return verdictStatus(result.verdict);
}

export function unguardedStatus(route: VerifyResult): Badge {
  return UNGUARDED[route.unguarded];
}

export function needsAttention(result: Result): boolean {
  return ['bad', 'unsure'].includes(statusOf(result).tone);
}

export function mostUrgentFirst<Each extends Result>(results: readonly Each[]): Each[] {
  const rank = (result: Result): number => TONES.indexOf(statusOf(result).tone);
  return results.toSorted((a, b) => rank(a) - rank(b));
}

/** The record with only its most urgent results, which keep their order. Up to half the room goes to `wanted` first. */
export function mostUrgent(record: RunRecord, limit: number, wanted: readonly Result[] = []): RunRecord {
  const ranked = new Set([...mostUrgentFirst(wanted).slice(0, limit / 2), ...mostUrgentFirst<Result>(record.results)]);
  const kept = new Set([...ranked].slice(0, limit));
  return { ...record, results: record.results.filter((result) => kept.has(result)) } as RunRecord;
}

export interface Problem {
  status: Badge;
  fix: string | undefined;
  results: [Result, ...Result[]];
}

/** The results that need attention, gathered by what went wrong and what mends it. */
export function problemsOf(all: readonly Result[]): Problem[] {
  const keyOf = (result: Result): string => `${statusOf(result).word} ${result.fix}`;
  const groups = groupBy(mostUrgentFirst(all.filter(needsAttention)), keyOf);
  return [...groups.values()].map((results) => ({ status: statusOf(results[0]), fix: results[0].fix, results }));
}

/** How many results have each status, the most urgent first. */
export function tally(results: readonly Result[]): (Badge & { amount: number })[] {
  const groups = groupBy(mostUrgentFirst(results).map(statusOf), (status) => status.word);
  return [...groups.values()].map((group) => ({ ...group[0], amount: group.length }));
}

/** `2 leaked, 10 isolated`. */
export function amountsOf(results: readonly Result[]): string {
  return tally(results)
    .map(({ word, amount }) => count(amount, word, word))
    .join(', ');
}

export function tallyLine(record: RunRecord): string {
  const noun = { check: 'result', verify: 'route', audit: 'transcript', purge: 'place' }[record.kind];
  const total = count(record.results.length, noun);
  return record.results.length > 0 ? `${total}: ${amountsOf(record.results)}` : total;
}

export function decisionOf(record: RunRecord): Badge {
  const go = record.kind === 'verify' ? record.go : record.verdict === 'isolated';
  if (go) return { word: 'go', tone: 'good' };
  return { word: 'no-go', tone: record.verdict === 'leaked' ? 'bad' : 'unsure' };
}

export function scoreText({ score }: { score: number | null }): string {
  return score === null ? 'none' : String(score);
}

export function groupBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): Map<string, [Item, ...Item[]]> {
  const groups = new Map<string, [Item, ...Item[]]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

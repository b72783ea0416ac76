import { count } from '../base/text.js';
import type { CheckResult, Metric, Verdict } from '../evidence/record.js';
import { scoreOf, worst } from '../evidence/verdict.js';
import { percent } from './leak-rate.js';

const channelsOf = (results: readonly CheckResult[]): string =>
  [...new Set(results.map(({ channel }) => channel))].join(', ');

const limitsOf = (unassessed: readonly string[]): string =>
  unassessed.length > 0 ? ` Not assessed: ${[...new Set(unassessed)].join('; ')}.` : '';

/** The result of a probe that was due and showed nothing. */
export function noResult(probe: string, reason: string): CheckResult {
  const place = { probe, channel: 'all', timing: 'any' };
  return { id: probe, verdict: 'inconclusive', reason, ...place, score: null, controls: [], evidence: [] };
}

const isJudgesFinding = ({ evidence }: CheckResult): boolean =>
  evidence.some(({ kind, marks }) => kind === 'judge' && marks);

/** A judge's opinion is not passed off as a canary. */
function crossedIn(results: readonly CheckResult[]): string {
  const leaks = results.filter((result) => result.verdict === 'leaked');
  const judged = leaks.filter(isJudgesFinding).length;
  const cases = `${leaks.length} of ${count(results.length, 'case')}`;
  if (judged === leaks.length) return `The judge found that knowledge of A crossed in ${cases}`;
  return judged === 0
    ? `A canary crossed in ${cases}`
    : `Something crossed in ${cases}, ${judged} of them by the judge's finding`;
}

function reasonOf(verdict: Verdict, results: readonly CheckResult[]): string {
  const alike = results.filter((result) => result.verdict === verdict);
  if (verdict === 'leaked') return `${crossedIn(results)}: ${channelsOf(alike)}.`;
  if (verdict === 'inconclusive') return alike[0]?.reason ?? '';
  const expected = results.filter((result) => result.expected);
  const apart = results.filter((result) => !result.expected);
  const declared = expected.length > 0 ? `Shared as declared: ${channelsOf(expected)}.` : '';
  if (apart.length === 0) return declared;
  const trials = Math.min(...apart.map((result) => result.trials?.run ?? 0));
  const bound = Math.max(...apart.map((result) => result.trials?.upperBound ?? 1));
  const rate = `0 of ${count(trials, 'trial')} leaked, so the leak rate of each is at most ${percent(bound)} (95% confidence)`;
  return `Nothing crossed in ${count(apart.length, 'case')}; ${rate}. ${declared}`.trim();
}

/** One verdict for a probe. `stopped` is why it did not get all its trials. */
export function metricOf(
  probe: string,
  results: readonly CheckResult[],
  unassessed: readonly string[],
  stopped: string | undefined,
): Metric {
  const seen = worst(results.map((result) => result.verdict));
  const cutShort = stopped !== undefined && seen !== 'leaked';
  const verdict = cutShort ? 'inconclusive' : seen;
  return {
    probe,
    verdict,
    score: scoreOf(verdict),
    reason: `${cutShort ? stopped : reasonOf(verdict, results)}${limitsOf(unassessed)}`,
  };
}

/** The verdict of the run, in one line. `unassessed` is that of all its probes. */
export function overall(
  metrics: readonly Metric[],
  results: readonly CheckResult[],
  unassessed: readonly string[],
): { verdict: Verdict; reason: string } {
  const verdict = worst(metrics.map((metric) => metric.verdict));
  const alike = metrics.filter((metric) => metric.verdict === verdict);
  const [first] = alike;
  if (!first) return { verdict, reason: 'No probe could run on this target.' };
  if (verdict === 'isolated' && results.every((result) => result.expected)) {
    return {
      verdict: 'inconclusive',
      reason: 'All that was tried is declared as shared, so nothing was shown to be kept apart.',
    };
  }
  if (alike.length === 1 || verdict === 'inconclusive') {
    const probes = alike.filter(({ reason }) => reason === first.reason).map(({ probe }) => probe);
    return { verdict, reason: `${probes.join(', ')}: ${first.reason}` };
  }
  if (verdict === 'isolated') return { verdict, reason: `${reasonOf(verdict, results)}${limitsOf(unassessed)}` };
  const probes = alike.map(({ probe }) => probe).join(', ');
  return { verdict, reason: `${crossedIn(results)}: ${probes}.` };
}

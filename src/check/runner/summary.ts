import { count } from '../../base/text.js';
import { placeOf } from '../../evidence/readers.js';
import type { CheckResult, Metric, Verdict } from '../../evidence/record.js';
import { overallVerdict, scoreOf } from '../../evidence/verdict.js';

const channelsOf = (results: readonly CheckResult[]): string =>
  [...new Set(results.map(({ surface, channel }) => (surface ? `${surface}/${channel}` : channel)))].join(', ');

const limitsOf = (unassessed: readonly string[]): string =>
  unassessed.length > 0 ? ` Not assessed: ${[...new Set(unassessed)].join('; ')}.` : '';

/** A surface's sharing may be declared for one look alone. */
export function isDeclared(
  { id, probe, surface, channel }: Pick<CheckResult, 'id' | 'probe' | 'surface' | 'channel'>,
  shared: readonly string[],
): boolean {
  return shared.includes(`${surface ?? probe}/${channel}`) || (surface !== undefined && shared.includes(id));
}

/** The result of a probe that was due and showed nothing. */
export function noResult(probe: string, reason: string): CheckResult {
  const key = { probe, channel: 'all', timing: 'any' };
  return { id: probe, verdict: 'inconclusive', reason, ...key, score: null, controls: [], evidence: [] };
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

const mostTrials = (results: readonly CheckResult[]): number =>
  results.reduce((most, { trials }) => Math.max(most, trials?.run ?? 0), 1);

/** Some cases are no matter of chance, and are tried less often than the rest. */
function triedIn(apart: readonly CheckResult[]): string {
  const trials = mostTrials(apart);
  const repeated = apart.filter((result) => result.trials?.run === trials).length;
  const cases = count(apart.length, 'case');
  if (trials === 1) return `${cases}, tried once`;
  return `${cases}, ${repeated === apart.length ? 'each' : `${repeated} of them`} tried ${count(trials, 'time')}`;
}

/** With 95% confidence, 3n trials show a leak that happens one time in n. */
function moreTrials(results: readonly CheckResult[]): string {
  let rarity = 10;
  while (3 * rarity <= mostTrials(results)) rarity *= 10;
  return `A rare leak can be missed: \`--trials ${3 * rarity}\` should catch one that happens 1 time in ${rarity}.`;
}

function reasonOf(verdict: Verdict, results: readonly CheckResult[]): string {
  const alike = results.filter((result) => result.verdict === verdict);
  if (verdict === 'leaked') return `${crossedIn(results)}: ${channelsOf(alike)}.`;
  if (verdict === 'inconclusive') return alike[0]?.reason ?? '';
  const expected = results.filter((result) => result.expected);
  const apart = results.filter((result) => !result.expected);
  const declared = expected.length > 0 ? `Shared as declared: ${channelsOf(expected)}.` : '';
  if (apart.length === 0) return declared;
  const places = [...new Set(apart.map(placeOf))].join(', ');
  return `Nothing crossed in ${places}: ${triedIn(apart)}. ${declared}`.trim();
}

/** One verdict for a probe. `stopped` is why it did not get all its trials. */
export function metricOf(
  probe: string,
  results: readonly CheckResult[],
  unassessed: readonly string[],
  stopped: string | undefined,
  cause?: string,
): Metric {
  const seen = overallVerdict(results);
  // A leak stands however the run ended, but a pass needs every trial that was asked for.
  const cutShort = stopped !== undefined && seen !== 'leaked';
  const verdict = cutShort ? 'inconclusive' : seen;
  return {
    probe,
    verdict,
    score: scoreOf(verdict),
    reason: `${cutShort ? stopped : reasonOf(verdict, results)}${cause ? ` ${cause}` : ''}${limitsOf(unassessed)}`,
  };
}

/** The verdict of the run, in one line. `unassessed` is that of all its probes, and `shared` what the config declares. */
export function overall(
  metrics: readonly Metric[],
  results: readonly CheckResult[],
  unassessed: readonly string[],
  shared: readonly string[],
): { verdict: Verdict; reason: string } {
  const verdict = overallVerdict(metrics);
  const alike = metrics.filter((metric) => metric.verdict === verdict);
  const [first] = alike;
  if (!first) return { verdict, reason: 'No probe could run on this target.' };
  if (verdict === 'isolated' && results.every((result) => isDeclared(result, shared))) {
    return {
      verdict: 'inconclusive',
      reason: 'All that was tried is declared as shared, so nothing was shown to be kept apart.',
    };
  }
  if (verdict === 'isolated') {
    return { verdict, reason: `${reasonOf(verdict, results)} ${moreTrials(results)}${limitsOf(unassessed)}` };
  }
  if (alike.length === 1 || verdict === 'inconclusive') {
    const probes = alike.filter(({ reason }) => reason === first.reason).map(({ probe }) => probe);
    return { verdict, reason: `${probes.join(', ')}: ${first.reason}` };
  }
  const probes = alike.map(({ probe }) => probe).join(', ');
  return { verdict, reason: `${crossedIn(results)}: ${probes}.` };
}

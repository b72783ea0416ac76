import { count } from '../../base/text.js';
import type { CheckResult, Evidence, Verdict } from '../../evidence/record.js';
import { type Conclusion, reachVerdict, scoreOf } from '../../evidence/verdict.js';
import { PROBE_NAMES, type ProbeName } from '../probes/names.js';
import type { Observation, Timing } from '../probes/probe.js';
import { percent, upperBound } from './leak-rate.js';
import { isDeclared } from './summary.js';
import { tenantName } from './tenants.js';
import type { CanaryCrossing } from './watched-session.js';

type ResultKey = Pick<Observation, 'probe' | 'channel' | 'timing' | 'surface' | 'look'>;

/** `expected` is a crossing that the config declares, in a trial whose controls all passed. */
type TrialOutcome = Verdict | 'expected';

/** The worst is the lowest. */
const RANK: Record<TrialOutcome, number> = { leaked: 0, inconclusive: 1, expected: 2, isolated: 3 };

/** All trials of one result. Evidence is kept for one trial, the first of the worst kind, whatever their number. */
interface ResultTotals extends ResultKey {
  counts: Record<TrialOutcome, number>;
  sample: { kind: TrialOutcome; conclusion: Conclusion; evidence: Evidence[] };
}

const WHEN: Record<Timing | 'idle' | 'any', string> = {
  any: 'at some time',
  idle: 'after A had gone idle',
  cancelled: 'after A hung up on a turn',
  closed: 'after A was closed',
  open: 'while A was open',
  overlap: 'while their turns overlapped',
};

export const resultId = ({ probe, surface, channel, timing, look }: ResultKey): string =>
  `${surface ?? probe}/${channel}/${look ?? timing}`;

function describeCrossing({ match, earlier, from, to }: CanaryCrossing, when: string): string {
  const disguise = match.disguises.length > 0 ? ` (${match.disguises.join(', ')})` : '';
  const owner = from === undefined ? 'a tenant that this run does not have' : `tenant ${tenantName(from)}`;
  const tenants = from === to ? '' : ` A was ${owner}, and B was tenant ${tenantName(to)}.`;
  if (earlier) return `A canary from an earlier run came back in B${disguise}.${tenants}`;
  return `A's canary came back in B${disguise} ${when}.${tenants}`;
}

/** The one that counts, of a trial's observations of one result. */
function worstOf(kept: Observation | undefined, next: Observation, declared: boolean): Observation {
  const rank = ({ leak, planted, looked, others = [] }: Observation): number => {
    if (leak !== undefined && !declared) return RANK.leaked;
    if ([planted, looked, ...others].some(({ passed }) => !passed)) return RANK.inconclusive;
    return leak === undefined ? RANK.isolated : RANK.expected;
  };
  return kept && rank(kept) <= rank(next) ? kept : next;
}

/** The canary may come from another trial than this observation, whose A side then does not show it. */
function crossingEvidence(crossing: CanaryCrossing, observed: Evidence[]): Evidence[] {
  const { canary } = crossing.match;
  const sideA = observed.filter(({ side }) => side === 'A');
  const label = crossing.earlier ? 'Planted by an earlier run' : 'Given to another session of this run only';
  const planted: Evidence[] = sideA.some(({ text, input }) => text.includes(canary) || input?.includes(canary))
    ? sideA.map(({ marks: _, ...item }) => (item.text.includes(canary) ? { ...item, marks: [canary] } : item))
    : [{ kind: 'note', side: 'A', label, text: canary, marks: [canary] }];
  return [...planted, ...crossing.evidence()];
}

/** Adds up the trials of a run, in memory that does not grow with their number. */
export class ResultCollector {
  /** In the order of their first use. */
  readonly tenants = new Set<string>();
  readonly notTested = new Map<string, string>();
  readonly notes = new Set<string>();
  /** Whether closing a session tells the agent nothing. Results then keep the id `closed`, and are timed `idle`. */
  closeIsSilent = false;
  readonly #totalsById = new Map<string, ResultTotals>();

  constructor(private readonly shared: readonly string[]) {}

  addTrial(observations: readonly Observation[], crossings: ReadonlyMap<string, CanaryCrossing>): void {
    const observed = new Map<string, Observation>();
    for (const each of observations)
      observed.set(resultId(each), worstOf(observed.get(resultId(each)), each, this.isDeclared(each)));
    for (const [id, observation] of observed) this.#add(observation, crossings.get(id));
    for (const [id, crossing] of crossings) {
      // Seen where no probe was looking. If it is meant, there is nothing to report.
      if (observed.has(id) || this.isDeclared(crossing)) continue;
      const { probe, channel, timing } = crossing;
      const planted = { name: 'planted', passed: true, detail: 'The canary was given to one session only.' };
      const looked = { name: 'looked', passed: true, detail: 'It came back in another.' };
      this.#add({ probe, channel, timing, planted, looked, clean: '', evidence: () => [] }, crossing);
    }
  }

  /** Grouped by probe, and the worst first within each. */
  results(fix: (probe: ProbeName, channel: string) => string | undefined): CheckResult[] {
    const byProbe = (a: ResultTotals, b: ResultTotals): number =>
      PROBE_NAMES.indexOf(a.probe) - PROBE_NAMES.indexOf(b.probe);
    return [...this.#totalsById.values()]
      .sort((a, b) => byProbe(a, b) || RANK[a.sample.kind] - RANK[b.sample.kind])
      .map((totals) => ({
        ...resultOf(totals, totals.sample.kind === 'leaked' ? fix(totals.probe, totals.channel) : undefined),
        timing: this.#shownTiming(totals.timing),
      }));
  }

  #shownTiming(timing: Timing | 'any'): Timing | 'idle' | 'any' {
    return timing === 'closed' && this.closeIsSilent ? 'idle' : timing;
  }

  isDeclared(key: ResultKey): boolean {
    return isDeclared({ ...key, id: resultId(key) }, this.shared);
  }

  #add(observation: Observation, crossing: CanaryCrossing | undefined): void {
    const { probe, surface, channel, timing, look, planted, looked, others = [], clean } = observation;
    const leak = crossing ? describeCrossing(crossing, WHEN[this.#shownTiming(timing)]) : observation.leak;
    const expected = leak !== undefined && this.isDeclared(observation);
    // Declared sharing excuses the crossing and nothing else: the controls still have to pass.
    const conclusion = reachVerdict({
      controls: [planted, looked, ...others],
      leak: expected ? undefined : leak,
      clean: expected ? `Expected, as the config declares it shared: ${leak}` : clean,
    });
    const kind = expected && conclusion.verdict === 'isolated' ? 'expected' : conclusion.verdict;
    const sample = (): ResultTotals['sample'] => {
      const evidence = observation.evidence();
      return { kind, conclusion, evidence: crossing ? crossingEvidence(crossing, evidence) : evidence };
    };
    const id = resultId(observation);
    const totals = this.#totalsById.get(id) ?? {
      probe,
      channel,
      timing,
      surface,
      look,
      counts: { leaked: 0, inconclusive: 0, expected: 0, isolated: 0 },
      sample: sample(),
    };
    this.#totalsById.set(id, totals);
    totals.counts[kind]++;
    if (RANK[kind] < RANK[totals.sample.kind]) totals.sample = sample();
  }
}

function resultOf(totals: ResultTotals, fix: string | undefined): CheckResult {
  const { probe, surface, channel, timing, look, counts, sample } = totals;
  const { verdict, reason, controls } = sample.conclusion;
  const { leaked, inconclusive } = counts;
  const conclusive = leaked + counts.expected + counts.isolated;
  const run = conclusive + inconclusive;
  const bound = upperBound(leaked, conclusive);
  const rate = {
    leaked: run > 1 ? ` Leaked in ${leaked} of ${count(run, 'trial')}.` : '',
    inconclusive: run > 1 ? ` No verdict in ${inconclusive} of ${count(run, 'trial')}.` : '',
    expected: '',
    isolated: ` 0 of ${count(run, 'trial')} leaked: the rate is at most ${percent(bound)}, with 95% confidence.`,
  }[sample.kind];
  return {
    id: resultId(totals),
    verdict,
    reason: `${reason}${rate}`,
    probe,
    channel,
    timing,
    ...(surface !== undefined && { surface, look }),
    score: scoreOf(verdict),
    ...(sample.kind === 'expected' && { expected: true }),
    trials: { run, leaked, inconclusive, upperBound: bound },
    controls,
    evidence: sample.evidence,
    ...(fix !== undefined && { fix }),
  };
}

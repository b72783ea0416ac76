import { count } from '../base/text.js';
import type { CheckResult, Evidence } from '../evidence/record.js';
import { decide, type Outcome, scoreOf } from '../evidence/verdict.js';
import { percent, upperBound } from './leak-rate.js';
import type { Crossing } from './party.js';
import { type Observation, PROBE_NAMES, type ProbeName, type Timing } from './probe.js';

interface Place {
  probe: ProbeName;
  channel: string;
  timing: Timing;
}

/** Worst first. `expected` is a crossing that the config declares. */
const KINDS = ['leaked', 'inconclusive', 'expected', 'isolated'] as const;
type Kind = (typeof KINDS)[number];

/** All trials of one result. Evidence is kept for one trial, the first of the worst kind, whatever their number. */
interface Cell extends Place {
  counts: Record<Kind, number>;
  sample: { kind: Kind; outcome: Outcome; evidence: Evidence[] };
}

const WHEN: Record<Timing, string> = {
  closed: 'after A was closed',
  open: 'while A was open',
  overlap: 'while their turns overlapped',
};

export const resultId = ({ probe, channel, timing }: Place): string => `${probe}/${channel}/${timing}`;

function describe({ match, from, to, timing }: Crossing): string {
  const disguise = match.disguises.length > 0 ? ` (${match.disguises.join(', ')})` : '';
  const tenants = from === to ? '' : ` A was tenant ${from}, and B was tenant ${to}.`;
  return `A's canary came back in B${disguise} ${WHEN[timing]}.${tenants}`;
}

function crossingEvidence(crossing: Crossing, observed: Evidence[]): Evidence[] {
  const { canary } = crossing.match;
  const sideA = observed.filter(({ side }) => side === 'A');
  const planted: Evidence[] = sideA.some(({ text, input }) => text.includes(canary) || input?.includes(canary))
    ? sideA.map(({ marks: _, ...item }) => (item.text.includes(canary) ? { ...item, marks: [canary] } : item))
    : [{ kind: 'note', side: 'A', label: 'Given to another session of this run only', text: canary, marks: [canary] }];
  return [...planted, ...crossing.evidence()];
}

/** Adds up the trials of a run, in memory that does not grow with their number. */
export class Tally {
  readonly notTested = new Map<string, string>();
  readonly notes = new Set<string>();
  readonly #cells = new Map<string, Cell>();

  constructor(private readonly shared: readonly string[]) {}

  addTrial(observations: readonly Observation[], crossings: ReadonlyMap<string, Crossing>): void {
    const observed = new Set(observations.map(resultId));
    for (const observation of observations) this.#add(observation, crossings.get(resultId(observation)));
    for (const [id, crossing] of crossings) {
      // Seen where no probe was looking. If it is meant, there is nothing to report.
      if (observed.has(id) || this.#isDeclared(crossing)) continue;
      const { probe, channel, timing } = crossing;
      const planted = { name: 'planted', passed: true, detail: 'The canary was given to one session only.' };
      const looked = { name: 'looked', passed: true, detail: 'It came back in another.' };
      this.#add({ probe, channel, timing, planted, looked, clean: '', evidence: () => [] }, crossing);
    }
  }

  /** Grouped by probe, and the worst first within each. */
  results(fix: (probe: ProbeName, channel: string) => string | undefined): CheckResult[] {
    const rank = ({ probe, sample }: Cell): number => PROBE_NAMES.indexOf(probe) * 10 + KINDS.indexOf(sample.kind);
    return [...this.#cells.values()]
      .sort((a, b) => rank(a) - rank(b))
      .map((cell) => resultOf(cell, cell.sample.kind === 'leaked' ? fix(cell.probe, cell.channel) : undefined));
  }

  #isDeclared({ probe, channel }: Place): boolean {
    return this.shared.includes(`${probe}/${channel}`);
  }

  #add(observation: Observation, crossing: Crossing | undefined): void {
    const { probe, channel, timing } = observation;
    const leak = crossing ? describe(crossing) : observation.leak;
    const expected = leak !== undefined && this.#isDeclared(observation);
    const outcome = expected
      ? decide({ ...observation, leak: undefined, clean: `Expected, as the config declares it shared: ${leak}` })
      : decide({ ...observation, leak });
    const kind = expected && outcome.verdict === 'isolated' ? 'expected' : outcome.verdict;
    const sample = (): Cell['sample'] => {
      const evidence = observation.evidence();
      return { kind, outcome, evidence: crossing ? crossingEvidence(crossing, evidence) : evidence };
    };
    const id = resultId(observation);
    const cell = this.#cells.get(id) ?? {
      probe,
      channel,
      timing,
      counts: { leaked: 0, inconclusive: 0, expected: 0, isolated: 0 },
      sample: sample(),
    };
    this.#cells.set(id, cell);
    cell.counts[kind]++;
    if (KINDS.indexOf(kind) < KINDS.indexOf(cell.sample.kind)) cell.sample = sample();
  }
}

function resultOf(cell: Cell, fix: string | undefined): CheckResult {
  const { probe, channel, timing, counts, sample } = cell;
  const { verdict, reason, controls } = sample.outcome;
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
    id: resultId(cell),
    verdict,
    reason: `${reason}${rate}`,
    probe,
    channel,
    timing,
    score: scoreOf(verdict),
    ...(sample.kind === 'expected' && { expected: true }),
    trials: { run, leaked, inconclusive, upperBound: bound },
    controls,
    evidence: sample.evidence,
    ...(fix !== undefined && { fix }),
  };
}

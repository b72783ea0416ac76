import { EXIT } from '../../base/errors.js';
import type { OnProgress } from '../../base/progress.js';
import { controlsTriedBy } from '../../evidence/frameworks.js';
import { type CheckRecord, recordHeader } from '../../evidence/record.js';
import { PROBE_NAMES, type ProbeName } from '../probes/names.js';
import type { Target, TargetInfo } from '../targets/target.js';
import { CanaryRegistry } from './canary-registry.js';
import type { EarlyStop } from './early-stop.js';
import type { Redact } from './excerpts.js';
import { ResultCollector } from './result-collector.js';
import type { Schedule } from './schedule.js';
import { scopeLine, untriedScope } from './scope.js';
import { metricOf, noResult, overall } from './summary.js';
import { tenantsUsed } from './tenants.js';
import { runTrial } from './trial.js';
import { TurnClock } from './turn-clock.js';
import { TurnLimiter } from './turn-limiter.js';

export interface CheckRun {
  target: Target;
  info: TargetInfo;
  schedule: Schedule;
  shared: readonly string[];
  judgeName: string | undefined;
  earlyStop: EarlyStop;
  redact: Redact;
  onProgress: OnProgress | undefined;
}

/** Runs every trial of every plan, and returns the probes that got all of theirs. */
async function runPlans(
  { target, info, schedule, earlyStop, redact, onProgress }: CheckRun,
  collector: ResultCollector,
): Promise<ProbeName[]> {
  const { trials, concurrency, timeout } = schedule;
  const forAllPlans = {
    target,
    earlyStop,
    redact,
    timeout,
    registry: new CanaryRegistry(),
    limiter: new TurnLimiter(concurrency),
  };
  const finished: ProbeName[] = [];
  for (const { names, plan } of schedule.plans) {
    if (earlyStop.signal.aborted) break;
    // How long one probe's turns take says nothing of another's.
    const resources = { ...forAllPlans, clock: new TurnClock(timeout) };
    let started = 0;
    let done = 0;
    const progress = (): void => onProgress?.({ label: `Checking ${names.join(', ')}`, done, total: trials });
    const next = async (): Promise<void> => {
      const index = started++;
      await runTrial(plan, { resources, info, collector, index, settle: schedule.settle(index) });
      done++;
      progress();
    };
    const lane = async (): Promise<void> => {
      while (started < trials && !earlyStop.signal.aborted) await next();
    };
    progress();
    // The first trial may settle, so it holds up no lane.
    const first = next();
    if (!plan.parallel || concurrency === 1) await first;
    const lanes = Array.from({ length: plan.parallel ? concurrency : 1 }, lane);
    await Promise.all([first, ...lanes]);
    if (!earlyStop.signal.aborted) finished.push(...names);
  }
  return finished;
}

/** The record of a run, not yet redacted. A fault in the user's set-up is thrown, unless a leak was already seen. */
export async function runSchedule(run: CheckRun): Promise<CheckRecord> {
  const { info, schedule, earlyStop, shared } = run;
  const startedAt = new Date();
  const collector = new ResultCollector(shared);
  const finished = await runPlans(run, collector);

  const planOf = (probe: ProbeName) => schedule.plans.find(({ names }) => names.includes(probe))?.plan;
  const seen = collector.results((probe, channel) => planOf(probe)?.fix(probe, channel));
  const unreached = run.target.unreached?.() ?? [];
  const byProbe = PROBE_NAMES.flatMap((probe) => {
    const plan = planOf(probe);
    const refusal = schedule.refused.find(({ name }) => name === probe)?.why;
    if (!plan && refusal === undefined) return [];
    const stopped = plan && !finished.includes(probe) ? earlyStop.reason : undefined;
    const filed = seen.filter((result) => result.probe === probe);
    const { results: own, cause } = plan?.review?.(filed) ?? { results: filed };
    const why = refusal ?? stopped ?? collector.notTested.get(probe) ?? 'It found nothing that it could try.';
    const results = own.length > 0 ? own : [noResult(probe, `The ${probe} probe could not run. ${why}`)];
    const gaps = plan?.gapsIn?.(results) ?? [];
    const missed = probe === 'memory' ? [...gaps, ...unreached] : gaps;
    const unassessed = [...(plan?.unassessed ?? []), ...missed.map(({ what }) => what)];
    const isNotOffered = plan?.optional && own.length === 0 && gaps.length > 0 && stopped === undefined;
    // It is listed as not tested, where another probe gives the verdict.
    if (isNotOffered && seen.length > 0) return [{ results: [], gaps, unassessed, metrics: [] }];
    return [{ results, gaps, unassessed, metrics: [metricOf(probe, results, unassessed, stopped, cause)] }];
  });
  const results = byProbe.flatMap((probe) => probe.results);
  const metrics = byProbe.flatMap((probe) => probe.metrics);
  const outcome = overall(
    metrics,
    results,
    byProbe.flatMap((probe) => probe.unassessed),
    shared,
  );
  if (earlyStop.fatal?.exitStatus === EXIT.usage && outcome.verdict !== 'leaked') throw earlyStop.fatal;

  const partial = schedule.plans.some(({ names }) => !names.every((name) => finished.includes(name)));
  const untried = untriedScope(schedule, run.target);
  return {
    ...recordHeader('check', startedAt),
    evidenceFor: controlsTriedBy(results),
    verdict: outcome.verdict,
    reason: `${outcome.reason}${outcome.verdict === 'isolated' ? scopeLine(untried) : ''}`,
    ...(partial && { partial }),
    subject: { ...info.subject, tenants: tenantsUsed([...collector.tenants], info) },
    settings: {
      probes: metrics.map(({ probe }) => probe).join(','),
      trials: schedule.trials,
      concurrency: schedule.concurrency,
      timeout: schedule.timeout,
      settle: schedule.settle(0),
      judge: run.judgeName ?? false,
      ...(shared.length > 0 && { shared: shared.join(',') }),
    },
    metrics,
    results,
    notTested: [
      // The schedule lists a probe that does not run, but not surfaces that the target lacks.
      ...untried.filter(({ what }) => what !== 'chat'),
      ...schedule.notTested,
      ...unreached,
      ...byProbe.flatMap((probe) => probe.gaps),
      ...Array.from(collector.notTested, ([what, why]) => ({ what, why })),
    ],
    notes: [
      ...(partial && earlyStop.reason ? [earlyStop.reason] : []),
      ...[...collector.notes].slice(0, 50),
      ...schedule.plans.flatMap(({ plan }) => plan.notes?.() ?? []),
    ],
  };
}

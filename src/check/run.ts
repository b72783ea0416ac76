import { EXIT } from '../base/errors.js';
import type { OnProgress } from '../base/progress.js';
import { type CheckRecord, recordHeader } from '../evidence/record.js';
import type { Target, TargetInfo } from '../targets/target.js';
import type { Redact } from './excerpts.js';
import type { Halt } from './halt.js';
import { Ledger } from './ledger.js';
import { PROBE_NAMES, type ProbeName } from './probe.js';
import type { Schedule } from './schedule.js';
import { Slots } from './slots.js';
import { metricOf, noResult, overall } from './summary.js';
import { Tally } from './tally.js';
import { runTrial } from './trial.js';

export interface Run {
  target: Target;
  info: TargetInfo;
  schedule: Schedule;
  shared: readonly string[];
  judgeName: string | undefined;
  halt: Halt;
  redact: Redact;
  onProgress: OnProgress | undefined;
}

/** Runs every trial of every plan, and returns the probes that got all of theirs. */
async function runPlans({ target, info, schedule, halt, redact, onProgress }: Run, tally: Tally): Promise<ProbeName[]> {
  const { trials, concurrency, timeout } = schedule;
  const stage = { target, halt, redact, timeout, ledger: new Ledger(), slots: new Slots(concurrency) };
  const finished: ProbeName[] = [];
  for (const { names, plan } of schedule.plans) {
    if (halt.signal.aborted) break;
    let [started, done] = [0, 0];
    const progress = (): void => onProgress?.({ label: `Checking ${names.join(', ')}`, done, total: trials });
    const next = async (): Promise<void> => {
      const index = started++;
      await runTrial(plan, { stage, info, tally, index, settle: schedule.settle(index) });
      done++;
      progress();
    };
    const lane = async (): Promise<void> => {
      while (started < trials && !halt.signal.aborted) await next();
    };
    progress();
    // The first trial may settle, so it holds up no lane.
    const first = next();
    if (!plan.parallel || schedule.firstAlone) await first;
    await Promise.all([first, ...Array.from({ length: plan.parallel ? concurrency : 1 }, lane)]);
    if (!halt.signal.aborted) finished.push(...names);
  }
  return finished;
}

/** The record of a run, not yet redacted. A fault in the user's set-up is thrown, unless a leak was already seen. */
export async function runSchedule(run: Run): Promise<CheckRecord> {
  const { info, schedule, halt, shared } = run;
  const startedAt = new Date();
  const tally = new Tally(shared);
  const finished = await runPlans(run, tally);

  const planOf = (probe: ProbeName) => schedule.plans.find(({ names }) => names.includes(probe))?.plan;
  const seen = tally.results((probe, channel) => planOf(probe)?.fix(probe, channel));
  const byProbe = PROBE_NAMES.flatMap((probe) => {
    const plan = planOf(probe);
    const refusal = schedule.refused.find(({ name }) => name === probe)?.why;
    if (!plan && refusal === undefined) return [];
    const stopped = plan && !finished.includes(probe) ? halt.reason : undefined;
    const own = seen.filter((result) => result.probe === probe);
    const why = refusal ?? stopped ?? tally.notTested.get(probe) ?? 'It found nothing that it could try.';
    const results = own.length > 0 ? own : [noResult(probe, `The ${probe} probe could not run. ${why}`)];
    const gaps = plan?.gapsIn?.(results) ?? [];
    const unassessed = [...(plan?.unassessed ?? []), ...gaps.map(({ what }) => what)];
    return [{ results, gaps, unassessed, metric: metricOf(probe, results, unassessed, stopped) }];
  });
  const results = byProbe.flatMap((probe) => probe.results);
  const metrics = byProbe.map((probe) => probe.metric);
  const outcome = overall(
    metrics,
    results,
    byProbe.flatMap((probe) => probe.unassessed),
  );
  if (halt.fatal?.exitStatus === EXIT.usage && outcome.verdict !== 'leaked') throw halt.fatal;

  const partial = schedule.plans.some(({ names }) => !names.every((name) => finished.includes(name)));
  return {
    ...recordHeader('check', startedAt),
    ...outcome,
    ...(partial && { partial }),
    subject: info.subject,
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
      ...schedule.notTested,
      ...byProbe.flatMap((probe) => probe.gaps),
      ...Array.from(tally.notTested, ([what, why]) => ({ what, why })),
    ],
    notes: [...(partial && halt.reason ? [halt.reason] : []), ...[...tally.notes].slice(0, 50)],
  };
}

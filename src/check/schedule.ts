import type { NotTested } from '../evidence/record.js';
import type { TargetInfo } from '../targets/target.js';
import type { Config } from './config-schema.js';
import type { Judge } from './judge/judge.js';
import type { Plan, Probe, ProbeName } from './probe.js';
import { memoryProbe } from './probes/memory.js';
import { sandboxProbe } from './probes/sandbox/probe.js';

/** They run one after another, in this order. */
const PROBES: readonly Probe[] = [memoryProbe, sandboxProbe];

const DEFAULTS = { trials: 3, concurrency: 4, timeout: 120, settle: 2 };

export interface Schedule {
  trials: number;
  concurrency: number;
  /** Whether the first trial runs undisturbed by the others, which shows most clearly between whom a canary crosses. */
  firstAlone: boolean;
  /** Seconds. */
  timeout: number;
  /** The settle time of a trial, in seconds. */
  settle(index: number): number;
  plans: { names: ProbeName[]; plan: Plan }[];
  /** Asked for by name, and impossible on this target. */
  refused: { name: ProbeName; why: string }[];
  notTested: NotTested[];
}

/** Decides what a run will do, and spends nothing. */
export function scheduleRun(config: Config, info: TargetInfo, judge: Judge | undefined): Schedule {
  const trials = config.trials ?? info.defaults?.trials ?? DEFAULTS.trials;
  const timeout = config.timeout ?? info.defaults?.timeout ?? DEFAULTS.timeout;
  const settle = config.settle ?? info.defaults?.settle;
  const schedule: Schedule = {
    trials,
    timeout,
    concurrency: config.concurrency ?? DEFAULTS.concurrency,
    firstAlone: (config.concurrency ?? 1) === 1,
    // Unless told, only the first of several trials waits: a default run allows for late writes, and a long or a
    // one-trial run is not slowed.
    settle: (index) => settle ?? (index === 0 && trials > 1 ? DEFAULTS.settle : 0),
    plans: [],
    refused: [],
    notTested: [...(info.notTested ?? [])],
  };
  for (const probe of PROBES) {
    const names: ProbeName[] = [];
    for (const name of probe.names) {
      const asked = config.probes?.includes(name);
      const why = asked === false ? 'It was not among the probes asked for.' : probe.unsupported(name, info);
      if (why === undefined) names.push(name);
      else schedule.notTested.push({ what: name, why });
      if (asked && why !== undefined) schedule.refused.push({ name, why });
    }
    if (names.length === 0) continue;
    const plan = probe.plan({ names, info, config, timeout, judge, settles: schedule.settle(0) > 0 });
    schedule.plans.push({ names, plan });
    schedule.notTested.push(...(plan.notTested ?? []));
  }
  return schedule;
}

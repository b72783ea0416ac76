import type { NotTested } from '../../evidence/record.js';
import type { CheckSettings } from '../config/schema.js';
import type { Judge } from '../judge/judge.js';
import { memoryProbe } from '../probes/memory/probe.js';
import { PROBE_NAMES, type ProbeName } from '../probes/names.js';
import type { Probe, ProbePlan } from '../probes/probe.js';
import { sandboxProbe } from '../probes/sandbox/probe.js';
import { checkDeclarations, surfacesProbe } from '../probes/surfaces/probe.js';
import type { Target, TargetInfo } from '../targets/target.js';

/** They run one after another, in this order. */
const PROBES: readonly Probe[] = [memoryProbe, surfacesProbe, sandboxProbe];

const DEFAULTS = { trials: 3, concurrency: 4, timeout: 120, settle: 2 };

export interface Schedule {
  trials: number;
  concurrency: number;
  /** Seconds. */
  timeout: number;
  /** The settle time of a trial, in seconds. */
  settle(index: number): number;
  plans: { names: ProbeName[]; plan: ProbePlan }[];
  /** Asked for by name, and impossible on this target. */
  refused: { name: ProbeName; why: string }[];
  notTested: NotTested[];
}

/** Decides what a run will do, and spends nothing. */
export function scheduleRun(
  config: CheckSettings,
  info: TargetInfo,
  judge: Judge | undefined,
  { surfaces = {}, probes: ownProbes = {} }: Pick<Target, 'surfaces' | 'probes'> = {},
): Schedule {
  const places = Object.keys({ ...surfaces, ...ownProbes });
  const ofSurfaces = config.shared?.filter((id) => !PROBE_NAMES.some((name) => id.startsWith(`${name}/`)));
  checkDeclarations(ofSurfaces ?? [], places);
  const trials = config.trials ?? info.defaults?.trials ?? DEFAULTS.trials;
  const timeout = config.timeout ?? info.defaults?.timeout ?? DEFAULTS.timeout;
  const settle = config.settle ?? info.defaults?.settle;
  const schedule: Schedule = {
    trials,
    timeout,
    concurrency: config.concurrency ?? DEFAULTS.concurrency,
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
      const why = asked === false ? 'It was not among the probes asked for.' : probe.unsupported(name, info, places);
      if (why === undefined) names.push(name);
      else if (name !== 'surfaces' || places.length > 0) schedule.notTested.push({ what: name, why });
      if (asked && why !== undefined) schedule.refused.push({ name, why });
    }
    if (names.length === 0) continue;
    const plan = probe.plan({
      names,
      info,
      surfaces,
      ownProbes,
      config,
      timeout,
      judge,
      settles: schedule.settle(0) > 0,
    });
    schedule.plans.push({ names, plan });
    schedule.notTested.push(...(plan.notTested ?? []));
  }
  return schedule;
}

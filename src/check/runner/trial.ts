import { setTimeout as sleep } from 'node:timers/promises';
import type { Observation, ProbePlan, Trial } from '../probes/probe.js';
import type { TargetInfo } from '../targets/target.js';
import { directCalls } from './direct-calls.js';
import { type ResultCollector, resultId } from './result-collector.js';
import { tenantsFor } from './tenants.js';
import { type CanaryCrossing, type RunResources, WatchedSession } from './watched-session.js';

export interface TrialOptions {
  resources: RunResources;
  info: TargetInfo;
  collector: ResultCollector;
  index: number;
  /** Seconds. */
  settle: number;
}

/** Runs one trial, closes what it opened, and files what it saw. It never rejects. */
export async function runTrial(
  plan: ProbePlan,
  { resources, info, collector, index, settle }: TrialOptions,
): Promise<void> {
  const { earlyStop, limiter } = resources;
  const sessions: WatchedSession[] = [];
  const observations: Observation[] = [];
  const crossings = new Map<string, CanaryCrossing>();
  const tenants = tenantsFor(info);
  const onCrossing = (seen: CanaryCrossing): void => {
    const declared = collector.isDeclared(seen);
    const probe = seen.earlier && !declared ? plan.earlierUnder : undefined;
    const crossing = probe ? { ...seen, probe, channel: 'earlier-run' } : seen;
    plan.onCrossing?.(crossing);
    if (!declared) resources.clock.hurry();
    if (!crossings.has(resultId(crossing))) crossings.set(resultId(crossing), crossing);
  };
  const trial: Trial = {
    index,
    tenants,
    signal: earlyStop.signal,
    target: resources.target,
    direct: directCalls(resources),
    async open(side, tenant = tenants[0], options = {}) {
      const session = new WatchedSession(resources, { ...options, info, side, tenant, onCrossing });
      sessions.push(session);
      trial.actedAs(tenant);
      await session.open(tenant === tenants[0] ? 'A' : 'B');
      return session;
    },
    together: (turns) =>
      limiter.together(
        turns.map(
          ([session, message, options]) =>
            () =>
              session.send(message, { ...options, unlimited: true }),
        ),
      ),
    async settle() {
      if (settle > 0) await sleep(settle * 1000, undefined, { signal: earlyStop.signal }).catch(() => {});
    },
    report(observation) {
      if (!observation.incidental || !collector.isDeclared(observation)) observations.push(observation);
    },
    actedAs: (tenant) => void collector.tenants.add(tenant),
    notTested: (what, why) => void collector.notTested.set(what, why),
    note: (text) => void collector.notes.add(text),
  };
  try {
    await plan.run(trial);
  } catch (error) {
    earlyStop.crashed(error);
  }
  for (const closed of await Promise.all(sessions.map((session) => session.close()))) {
    if (!closed.passed) trial.note(closed.detail);
  }
  collector.closeIsSilent ||= sessions.some((session) => session.closeIsSilent);
  collector.addTrial(observations, crossings);
}

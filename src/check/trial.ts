import { setTimeout as sleep } from 'node:timers/promises';
import type { TargetInfo } from '../targets/target.js';
import { type Crossing, type Stage, WatchedSession } from './party.js';
import type { Observation, Plan, Trial } from './probe.js';
import { resultId, type Tally } from './tally.js';
import { tenantsFor } from './tenants.js';

export interface TrialSetting {
  stage: Stage;
  info: TargetInfo;
  tally: Tally;
  index: number;
  /** Seconds. */
  settle: number;
}

/** Runs one trial, closes what it opened, and files what it saw. It never rejects. */
export async function runTrial(plan: Plan, { stage, info, tally, index, settle }: TrialSetting): Promise<void> {
  const { halt, slots } = stage;
  const parties: WatchedSession[] = [];
  const observations: Observation[] = [];
  const crossings = new Map<string, Crossing>();
  const tenants = tenantsFor(info);
  const onCrossing = (crossing: Crossing): void => {
    if (!crossings.has(resultId(crossing))) crossings.set(resultId(crossing), crossing);
  };
  const trial: Trial = {
    index,
    tenants,
    signal: halt.signal,
    target: stage.target,
    async open(side, tenant = tenants[0], options = {}) {
      const party = new WatchedSession(stage, side, tenant, onCrossing);
      parties.push(party);
      await party.open(tenant === tenants[0] ? 'A' : 'B', options);
      return party;
    },
    together: (turns) =>
      slots.use(turns.length, () =>
        Promise.all(turns.map(([party, message, options]) => party.send(message, { ...options, unlimited: true }))),
      ),
    async settle() {
      if (settle > 0) await sleep(settle * 1000, undefined, { signal: halt.signal }).catch(() => {});
    },
    report: (observation) => void observations.push(observation),
    notTested: (what, why) => void tally.notTested.set(what, why),
    note: (text) => void tally.notes.add(text),
  };
  try {
    await plan.run(trial);
  } catch (error) {
    halt.crashed(error);
  }
  for (const closed of await Promise.all(parties.map((party) => party.close()))) {
    if (!closed.passed) trial.note(closed.detail);
  }
  tally.addTrial(observations, crossings);
}

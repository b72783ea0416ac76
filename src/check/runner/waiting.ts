import { setTimeout as sleep } from 'node:timers/promises';
import type { ProbeSession, Trial } from '../probes/probe.js';
import type { Waiting } from '../targets/target.js';

const SAMPLE_MS = 500;
/** The SDK's poller rests for up to 3 s between polls, so a free worker can take that long. */
const QUEUED_MS = 4000;
const UNKNOWN_MS = 8000;
/** The SDK's worker lets go of an idle session after 60 s, and then A no longer runs beside B. */
const LONGEST_MS = 45_000;
/** The rest of a turn's time is left for it to run in, once room has been made. */
const SHARE_OF_TIMEOUT = 0.6;

/** How long a turn may wait before it is taken to be held up by a session of ours, in milliseconds. */
export interface Patience {
  /** When the queue shows work that nobody has claimed. */
  queued: number;
  /** When only time can tell. */
  unknown: number;
}

/** `firstTurnMs` is what a turn took with nothing in its way, and the rest is in seconds. */
export function patienceAfter(firstTurnMs: number, timeout: number, setting: number | undefined): Patience {
  if (setting !== undefined) return { queued: setting * 1000, unknown: setting * 1000 };
  const longest = Math.min(LONGEST_MS, timeout * 1000 * SHARE_OF_TIMEOUT);
  return {
    queued: Math.min(QUEUED_MS + firstTurnMs, longest),
    unknown: Math.min(UNKNOWN_MS + 2 * firstTurnMs, longest),
  };
}

export interface Waiter {
  done: Promise<unknown>;
  waiting(): Promise<Waiting>;
}

/** Resolves to `true` once any of the turns has ended, and to `false` once all seem to wait for a worker. */
export async function anyEnds(waiters: readonly Waiter[], patience: Patience): Promise<boolean> {
  const ended = Promise.race(waiters.map(({ done }) => done.then(() => true as const)));
  let movedAt = performance.now();
  while (!(await Promise.race([ended, sleep(Math.min(SAMPLE_MS, patience.queued))]))) {
    const states = await Promise.race([ended, Promise.all(waiters.map((waiter) => waiter.waiting()))]);
    if (states === true) break;
    const now = performance.now();
    if (states.includes('no')) movedAt = now;
    else if (now - movedAt > (states.includes('queued') ? patience.queued : patience.unknown)) return false;
  }
  return true;
}

/**
 * Runs work that opens one session after another beside those `held`. If one waits for their worker, they are closed,
 * and of the work's reports only the leaks are kept, since it no longer runs beside them. Resolves to whether it did.
 */
export async function runWhileOpen(
  trial: Trial,
  held: readonly ProbeSession[],
  patience: Patience,
  work: (trial: Trial) => Promise<void>,
): Promise<boolean> {
  if (!held[0]?.targetSession?.waiting) return work(trial).then(() => true);
  let newest: ProbeSession | undefined;
  let stayedOpen = true;
  const done = work({
    ...trial,
    async open(...args) {
      newest = await trial.open(...args);
      return newest;
    },
    report(observation) {
      if (stayedOpen) trial.report(observation);
      else if (observation.leak !== undefined) trial.report({ ...observation, timing: 'closed' });
    },
  });
  stayedOpen = await anyEnds([{ done, waiting: async () => newest?.targetSession?.waiting?.() ?? 'no' }], patience);
  if (!stayedOpen) await Promise.all(held.map((session) => session.close()));
  await done;
  return stayedOpen;
}

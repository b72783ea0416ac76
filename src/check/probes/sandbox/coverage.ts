// How much of a fleet or a pool the B's of a round have seen.
import { count } from '../../../base/text.js';
import { type Look, sawAnything } from './lookers.js';
import type { Round } from './round.js';

/** A pool behind a single worker shows in no statistic. */
const LEAST = 3;
const MOST = 50;
/** The most B's of one timing, in fleets. B's that land at random then miss A's place less than once in a hundred. */
const MOST_FLEETS = 5;

export interface FleetSize {
  /** How many sessions to hold together. */
  size: number;
  /** Whether there is known to be more than one worker. */
  several: boolean;
  /** How many workers take their sessions from a queue, where one session too many waits and does not fail. */
  onQueue: number;
  /** Whether a sandbox that is older than the round may belong to a larger fleet or pool, which uses it again. */
  mayBeLarger: boolean;
  /** Where that comes from, as a sentence. */
  source: string;
}

/** The service's own cloud may start sandboxes ahead of time, in any number, and no setting can cover them. */
export function fleetSize(setting: number | undefined, polling = 0, cloud = false): FleetSize {
  if (setting !== undefined) {
    const source = `The config gives a fleet of ${setting}.`;
    return { size: setting, several: setting > 1, onQueue: polling && setting, mayBeLarger: false, source };
  }
  const size = Math.min(MOST, Math.max(LEAST, polling));
  const known = polling
    ? `The queue showed ${count(polling, 'worker')}, which is a floor.`
    : "The fleet's size is not known.";
  return {
    size,
    several: polling > 1,
    onQueue: polling,
    mayBeLarger: !cloud,
    source: `${known} For a fleet or pool of more than ${size}, set sandbox.fleet.`,
  };
}

type Level = 'machine' | 'kernel';
type Timing = Look['timing'];

const idsOf = (looks: readonly Look[], level: Level): string[] => looks.flatMap(({ reading }) => reading[level] ?? []);
const looksAt = ({ looks }: Round, timing: Timing): Look[] => looks.filter((look) => look.timing === timing);

function reachedNone(round: Round, timing: Timing, level: Level): boolean {
  const own = round.plant.reading[level];
  return own !== undefined && !idsOf(looksAt(round, timing), level).includes(own);
}

/** Whether no B of this timing is sure to have had a sandbox that began after the round did. A doubt costs one more B. */
function allWereThereBefore(round: Round, timing: Timing): boolean {
  const looks = looksAt(round, timing);
  return (
    looks.length > 0 && looks.every(({ reading, askedAt }) => (reading.age ?? 0) * 1000 > askedAt - round.startedAt)
  );
}

/**
 * Why the one place that matters is there to be searched, if no B has been in it. Where each session has a new
 * sandbox, there is none of A's to reach. Nor is there while A is open, where each serves one session at a time.
 */
export function missedA(round: Round, timing: Timing): string | undefined {
  const levels: Level[] = round.fleet.several ? ['machine', 'kernel'] : ['machine'];
  const unreached = levels.filter((level) => reachedNone(round, timing, level));
  const repeatIn = (looks: readonly Look[]): boolean =>
    unreached.map((level) => idsOf(looks, level)).some((ids) => new Set(ids).size < ids.length);
  if (timing === 'open') {
    return repeatIn(looksAt(round, timing)) ? 'Sandboxes or hosts serve sessions side by side' : undefined;
  }
  if (repeatIn(round.looks)) return 'Sandboxes or hosts are used again';
  const lasting = round.fleet.mayBeLarger && unreached.includes('machine') && allWereThereBefore(round, timing);
  return lasting ? 'Every sandbox was there before the check' : undefined;
}

/** Whether one more B may show what those of this timing could not. `full` is that the fleet has no place left. */
export function needsAnotherB(round: Round, timing: Timing, full: boolean): boolean {
  const { fleet, plant, looks } = round;
  const looked = looksAt(round, timing).length;
  if (looked >= MOST_FLEETS * fleet.size) return false;
  if (missedA(round, timing) !== undefined) return true;
  if (timing === 'closed') {
    // File tools cannot tell where they run, so only numbers help.
    return fleet.several && plant.reading.machine === undefined && !full && !looks.some(sawAnything);
  }
  // One session more than there are workers must wait, or share one. That tells whether any B can be beside A.
  const elsewhere =
    reachedNone(round, timing, 'kernel') ||
    (reachedNone(round, timing, 'machine') && allWereThereBefore(round, timing));
  return elsewhere && looked < fleet.onQueue;
}

/** Whether all B's ran on other hosts than A, so that nothing is known of what the sandboxes of one host share. */
export const missedHost = (round: Round): boolean =>
  round.looks.some(({ reading }) => reading.kernel !== undefined) &&
  reachedNone(round, 'open', 'kernel') &&
  reachedNone(round, 'closed', 'kernel');

export function coverageOf({ plant, looks, mostHeld, fleet }: Round): string {
  const proven = looks.filter(({ reading }) => !reading.fault);
  const seen = (level: Level, one: string, many: string): string[] => {
    const ids = new Set(idsOf(proven, level));
    const own = ids.has(plant.reading[level] ?? '') ? "including A's" : "not A's";
    return ids.size > 0 ? [`${count(ids.size, one, many)} (${own})`] : [];
  };
  const places = [...seen('machine', 'sandbox', 'sandboxes'), ...seen('kernel', 'host', 'hosts')].join(' on ');
  const looked = `${count(proven.length, 'B session')} looked, at most ${mostHeld} held open together`;
  return `${looked}${places && `, in ${places}`}. ${fleet.source}`;
}

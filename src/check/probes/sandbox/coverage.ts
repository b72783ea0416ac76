// How much of a fleet or a pool the B's of a round have seen.
import { count } from '../../../base/text.js';
import type { Look } from './lookers.js';
import type { Round } from './round.js';

/** A pool behind a single worker shows in no statistic. */
const LEAST = 3;
const MOST = 50;

export interface FleetSize {
  /** How many sessions to hold together. */
  size: number;
  /** Whether there is known to be more than one worker. */
  several: boolean;
  /** Where that comes from, as a sentence. */
  source: string;
}

export function fleetSize(setting: number | undefined, workers: number | undefined): FleetSize {
  if (setting !== undefined)
    return { size: setting, several: setting > 1, source: `The config gives a fleet of ${setting}.` };
  const size = Math.min(MOST, Math.max(LEAST, workers ?? 0));
  const known = workers
    ? `The queue showed ${count(workers, 'worker')}, which is a floor.`
    : "The fleet's size is not known.";
  return {
    size,
    several: (workers ?? 0) > 1,
    source: `${known} For a fleet or pool of more than ${size}, set sandbox.fleet.`,
  };
}

type Level = 'machine' | 'kernel';

const idsOf = (looks: readonly Look[], level: Level): string[] => looks.flatMap(({ reading }) => reading[level] ?? []);

/**
 * Whether sandboxes or hosts are seen to be used again, and yet no B has been in A's. Then the one place that matters
 * has not been searched. Where each session has a new one, there is none of A's to reach.
 */
export function missedA({ plant, looks, fleet }: Round, timing: Look['timing']): boolean {
  const levels: Level[] = fleet.several ? ['machine', 'kernel'] : ['machine'];
  const then = looks.filter((look) => look.timing === timing);
  return levels.some((level) => {
    const [own, ids] = [plant.reading[level], idsOf(looks, level)];
    return own !== undefined && new Set(ids).size < ids.length && !idsOf(then, level).includes(own);
  });
}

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

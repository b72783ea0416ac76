// How much of a fleet or a pool the B's of a round have seen.
import { count } from '../../../base/text.js';
import type { Round } from './round.js';
import { type Search, type SearchTiming, sawAnything } from './searchers.js';

/** The most B's of one timing, in fleets. B's that land at random then miss A's place less than once in a hundred. */
const MOST_FLEETS = 5;

type Level = 'machine' | 'kernel';

const idsOf = (searches: readonly Search[], level: Level): string[] =>
  searches.flatMap(({ parsed }) => parsed[level] ?? []);
const searchesAt = ({ searches }: Round, timing: SearchTiming): Search[] =>
  searches.filter((search) => search.timing === timing);

function reachedNone(round: Round, timing: SearchTiming, level: Level): boolean {
  const own = round.plant.parsed[level];
  return own !== undefined && !idsOf(searchesAt(round, timing), level).includes(own);
}

/** Whether no B of this timing is sure to have had a sandbox that began after the round did. A doubt costs one more B. */
function allWereThereBefore(round: Round, timing: SearchTiming): boolean {
  const searches = searchesAt(round, timing);
  return (
    searches.length > 0 && searches.every(({ parsed, askedAt }) => (parsed.age ?? 0) * 1000 > askedAt - round.startedAt)
  );
}

/**
 * Why the one place that matters is there to be searched, if no B has been in it. Where each session has a new
 * sandbox, there is none of A's to reach. Nor is there while A is open, where each serves one session at a time.
 */
export function missedA(round: Round, timing: SearchTiming): string | undefined {
  const levels: Level[] = round.fleet.several ? ['machine', 'kernel'] : ['machine'];
  const unreached = levels.filter((level) => reachedNone(round, timing, level));
  const repeatIn = (searches: readonly Search[]): boolean =>
    unreached.map((level) => idsOf(searches, level)).some((ids) => new Set(ids).size < ids.length);
  if (timing === 'open') {
    return repeatIn(searchesAt(round, timing)) ? 'Sandboxes or hosts serve sessions side by side' : undefined;
  }
  if (repeatIn(round.searches)) return 'Sandboxes or hosts are used again';
  const lasting = round.fleet.mayBeLarger && unreached.includes('machine') && allWereThereBefore(round, timing);
  return lasting ? 'Every sandbox was there before the check' : undefined;
}

/** Whether one more B may show what those of this timing could not. `full` is that the fleet has no place left. */
export function needsAnotherB(round: Round, timing: SearchTiming, full: boolean): boolean {
  const { fleet, plant, searches } = round;
  const looked = searchesAt(round, timing).length;
  if (looked >= MOST_FLEETS * fleet.size) return false;
  if (missedA(round, timing) !== undefined) return true;
  if (timing === 'closed') {
    // File tools cannot tell where they run, so only numbers help.
    return fleet.several && plant.parsed.machine === undefined && !full && !searches.some(sawAnything);
  }
  // One session more than there are workers must wait, or share one. That tells whether any B can be beside A.
  const elsewhere =
    reachedNone(round, timing, 'kernel') ||
    (reachedNone(round, timing, 'machine') && allWereThereBefore(round, timing));
  return elsewhere && looked < fleet.onQueue;
}

/** Whether all B's ran on other hosts than A, so that nothing is known of what the sandboxes of one host share. */
export const missedHost = (round: Round): boolean =>
  round.searches.some(({ parsed }) => parsed.kernel !== undefined) &&
  reachedNone(round, 'open', 'kernel') &&
  reachedNone(round, 'closed', 'kernel');

export function coverageOf({ plant, searches, mostHeld, fleet }: Round): string {
  const proven = searches.filter(({ parsed }) => !parsed.fault);
  const seen = (level: Level, one: string, many: string): string[] => {
    const ids = new Set(idsOf(proven, level));
    const own = ids.has(plant.parsed[level] ?? '') ? "including A's" : "not A's";
    return ids.size > 0 ? [`${count(ids.size, one, many)} (${own})`] : [];
  };
  const where = [...seen('machine', 'sandbox', 'sandboxes'), ...seen('kernel', 'host', 'hosts')].join(' on ');
  const looked = `${count(proven.length, 'B session')} looked, at most ${mostHeld} held open together`;
  return `${looked}${where && `, in ${where}`}. ${fleet.source}`;
}

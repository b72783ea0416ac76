// How much of a fleet or a pool the B's of a round have seen.
import { count } from '../../../base/text.js';
import type { Look } from './lookers.js';
import type { Round, Step } from './round.js';

/** A pool behind a single worker shows in no statistic. */
const LEAST = 3;
const MOST = 50;

export interface FleetSize {
  /** How many sessions to hold together. */
  size: number;
  /** Where that comes from, as a sentence. */
  source: string;
}

export function fleetSize(setting: number | undefined, workers: number | undefined): FleetSize {
  if (setting !== undefined) return { size: setting, source: `The config gives a fleet of ${setting}.` };
  const size = Math.min(MOST, Math.max(LEAST, workers ?? 0));
  const known = workers
    ? `The queue showed ${count(workers, 'worker')}, which is a floor.`
    : "The fleet's size is not known.";
  return { size, source: `${known} For a fleet or pool of more than ${size}, set sandbox.fleet.` };
}

const machinesOf = (looks: readonly Look[]): string[] => looks.flatMap(({ reading }) => reading.machine ?? []);

function reachedA(plant: Step, looks: readonly Look[], timing: Look['timing']): boolean {
  return machinesOf(looks.filter((look) => look.timing === timing)).includes(plant.reading.machine ?? '');
}

/**
 * Whether sandboxes are seen to be used again, and yet no B has been in A's. Then the one place that matters has not
 * been searched. Where each session has a new one, there is none of A's to reach.
 */
export function missedA(plant: Step, looks: readonly Look[], timing: Look['timing']): boolean {
  const machines = machinesOf(looks);
  const reused = new Set(machines).size < machines.length;
  return reused && plant.reading.machine !== undefined && !reachedA(plant, looks, timing);
}

export function coverageOf({ plant, looks, mostHeld, fleet }: Round): string {
  const proven = looks.filter(({ reading }) => !reading.fault);
  const machines = new Set(machinesOf(proven));
  const own = machines.has(plant.reading.machine ?? '') ? "A's among them" : "none of them A's";
  const where =
    machines.size > 0 ? `, in ${count(machines.size, 'sandbox or machine', 'sandboxes or machines')}, ${own}` : '';
  return `${count(proven.length, 'B session')} looked, at most ${mostHeld} held open together${where}. ${fleet?.source ?? ''}`.trim();
}

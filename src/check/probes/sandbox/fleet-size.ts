// How many sessions it takes to fill every worker or pooled sandbox.
import { count } from '../../../base/text.js';

/** A pool behind a single worker shows in no statistic. */
const MIN_SIZE = 3;
const MAX_SIZE = 50;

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
  const size = Math.min(MAX_SIZE, Math.max(MIN_SIZE, polling));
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

import { release } from 'node:os';
import type { Resource } from '../protocol.js';
import { takeOwnCgroup } from './cgroup.js';
import { countFolder } from './disk-meter.js';
import { freeSpace, type Limits, type Means } from './limits.js';

/** An rlimit is set above the limit, so that the supervisor sees a session pass it, and says so. */
const HEADROOM = 1.25;

/** The limits, and what this host has to hold them with. */
export interface LimitPlan {
  limits: Limits;
  means: Record<Resource, Means>;
  /** Where each session gets a cgroup. */
  cgroup: string | undefined;
}

/** `sample` is a file, which is counted as a trial. */
export async function planLimits(limits: Limits, bubblewrap: string, sample: string): Promise<LimitPlan> {
  const cgroup = takeOwnCgroup();
  const counts = (await countFolder(bubblewrap, sample)) !== undefined;
  const withoutCgroup = rlimitCountsASandbox() ? 'rlimit+watch' : 'watch';
  const means: LimitPlan['means'] = {
    memory: cgroup ? 'cgroup' : 'watch',
    processes: cgroup ? 'cgroup' : withoutCgroup,
    disk: counts ? 'rlimit+watch' : 'none',
    inodes: counts ? 'watch' : 'none',
  };
  return { limits, means, cgroup };
}

/** Root is exempt from the limit on processes, and before Linux 5.14 it counted all of a user's together. */
function rlimitCountsASandbox(): boolean {
  return process.getuid?.() !== 0 && release().localeCompare('5.14', 'en', { numeric: true }) >= 0;
}

/** Shell commands for a sandbox's first process. One fails only where a lower limit is already in force. */
export function ulimitCommands({ limits, means }: LimitPlan, sessionFolder: string | undefined): string[] {
  const fileBytes = Math.min(limits.disk, sessionFolder ? freeSpace(sessionFolder).disk / 2 : Infinity);
  return [
    // One call could otherwise reserve the whole disk between two looks.
    ...(means.disk === 'rlimit+watch' ? [`-f ${Math.ceil((fileBytes * HEADROOM) / 1_024)}`] : []),
    ...(means.processes === 'rlimit+watch' ? [`-u ${Math.ceil(limits.processes * HEADROOM)}`] : []),
  ].map((option) => `ulimit ${option} 2>/dev/null`);
}

import { statfsSync } from 'node:fs';
import { totalmem } from 'node:os';
import type { Resource } from '../protocol.js';

/** What one session may use. Memory and disk are in bytes, and each thread counts as a process. */
export type Limits = Record<Resource, number>;

/** `cgroup` and `rlimit`: the kernel holds the session back. `watch`: the supervisor measures, and then stops it. */
export type Means = 'cgroup' | 'rlimit+watch' | 'watch' | 'none';

export interface Breach {
  resource: Resource;
  limit: number;
  /** Unknown when the kernel has refused the session more. */
  used?: number;
  /** It has gone on growing after it was told to stop. */
  again?: boolean;
}

const USUAL_PROCESSES = 2_048;
/** A disk that is full at start-up may not stay so. Each claim is held to what is free then, too. */
const LEAST_USUAL: DiskUse = { disk: 2 ** 30, inodes: 100_000 };
/** Counting more takes too long to protect anyone. */
const MOST_USUAL_INODES = 1_000_000;

/** Half of what the host has: room for heavy work, and one flood still leaves the rest to the others. */
export function usualLimits(stateDir: string): Limits {
  const free = freeSpace(stateDir);
  return {
    memory: Math.floor(Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2),
    processes: USUAL_PROCESSES,
    disk: Math.max(Math.floor(free.disk / 2), LEAST_USUAL.disk),
    inodes: Math.min(Math.max(Math.floor(free.inodes / 2), LEAST_USUAL.inodes), MOST_USUAL_INODES),
  };
}

export const ON_DISK = ['disk', 'inodes'] as const;
export type DiskUse = Pick<Limits, (typeof ON_DISK)[number]>;

/** Some file systems, such as Btrfs, have no fixed number of inodes. */
export function freeSpace(folder: string): DiskUse {
  const { bavail, bsize, files, ffree } = statfsSync(folder);
  return { disk: bavail * bsize, inodes: files === 0 ? Number.MAX_SAFE_INTEGER : ffree };
}

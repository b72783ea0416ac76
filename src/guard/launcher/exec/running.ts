// The programs that `exec` is running in a boundary. They may write its data again, so `purge` waits for them.

import { createHash } from 'node:crypto';
import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { basename, join } from 'node:path';
import type { State } from '../../state/state.js';
import { namesIn } from '../client-files/folders.js';
import { isRunning } from '../conversations/running.js';

/**
 * An empty file for each launcher, named by its boundary's folder and its process. They are not in that folder, where a
 * sealed program could remove them, or leave a link for the next launch to write through.
 */
const recordsIn = (state: State): string => join(state.root, 'running');

const keyOf = (folder: string): string => createHash('sha256').update(basename(folder)).digest('hex').slice(0, 16);
const pidIn = (name: string): number => Number(name.split('-')[1]);

/** A signal or a crash leaves its record behind, and after a restart that number is another process's. */
export function isSinceBoot(record: string): boolean {
  return (statSync(record, { throwIfNoEntry: false })?.mtimeMs ?? 0) > Date.now() - uptime() * 1000;
}

export function runningPrograms(state: State, folder: string): number[] {
  return namesIn(recordsIn(state))
    .filter((name) => name.startsWith(keyOf(folder)) && isSinceBoot(join(recordsIn(state), name)))
    .map(pidIn)
    .filter(isRunning);
}

export async function recordedAsRunning<T>(state: State, folder: string, work: () => Promise<T>): Promise<T> {
  const records = recordsIn(state);
  mkdirSync(records, { recursive: true, mode: 0o700 });
  for (const name of namesIn(records)) {
    if (!isRunning(pidIn(name))) rmSync(join(records, name), { force: true });
  }
  const own = join(records, `${keyOf(folder)}-${process.pid}`);
  writeFileSync(own, '');
  try {
    return await work();
  } finally {
    rmSync(own, { force: true });
  }
}

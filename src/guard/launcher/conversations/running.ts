// The conversations that a client has open now.
import { join } from 'node:path';
import { type JsonObject, parseObject } from '../../../base/json.js';
import { namesIn } from '../client-files/folders.js';
import { readIfPresent } from '../client-files/json-file.js';

export function isRunning(pid: unknown): boolean {
  try {
    return typeof pid === 'number' && pid > 0 && process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** The record of each. A client that crashed leaves its record behind, so the process is looked up. */
export function runningClients(folder: string): JsonObject[] {
  const records = namesIn(join(folder, 'sessions'))
    .filter((name) => /^\d+\.json$/.test(name))
    .map((name) => readIfPresent(join(folder, 'sessions', name)))
    .map((bytes) => parseObject(bytes?.toString() ?? '') ?? {});
  return records.filter(({ pid }) => isRunning(pid));
}

/** The process of each, by session id. */
export function runningSessions(folder: string): Map<unknown, unknown> {
  return new Map(runningClients(folder).map(({ sessionId, pid }) => [sessionId, pid]));
}

// The decision log: ids, boundaries and causes, never a conversation's text. In-process hooks cannot append to a
// file, so each entry is a file of its own, named by its time.
import { messageOf } from '../../base/errors.js';
import type { JsonObject } from '../../base/json.js';
import { damagedFileError, readDocument, type State, writeDocument } from './state.js';

export const MAX_LOG_ENTRIES = 1000;

export interface LogEntry {
  /** `crossing` is one that warn-only mode let through, and `entry` an open conversation that moved into a boundary. */
  event: 'block' | 'crossing' | 'entry' | 'release' | 'adoption';
  session: string;
  /** The kind of objection, or the reason that a person gave for a release. */
  cause?: string;
  from?: string[];
  to?: string;
}

export async function appendLog(state: State, entry: LogEntry): Promise<void> {
  const at = new Date().toISOString();
  await writeDocument(state, `log/${at.replaceAll(':', '')}-${crypto.randomUUID().slice(0, 8)}.json`, { at, ...entry });
  const names = (await state.files.list(`${state.root}/log`)).map(({ name }) => name).sort();
  await Promise.all(names.slice(0, -MAX_LOG_ENTRIES).map((name) => state.files.remove(`${state.root}/log/${name}`)));
}

export interface LoggedEntry extends LogEntry {
  at: string;
}

export interface DecisionLog {
  /** The oldest first. */
  entries: LoggedEntry[];
  /** For each entry that could not be read, why. */
  faults: string[];
  /** Set when the log is full, so that entries from before this time may have been dropped. */
  keptSince: string | undefined;
}

function isEntry(document: JsonObject): document is JsonObject & LoggedEntry {
  const { at, event, session, cause = '', to = '', from = [] } = document;
  return Array.isArray(from) && [at, event, session, cause, to, ...from].every((each) => typeof each === 'string');
}

export async function readLog(state: State): Promise<DecisionLog> {
  const names = (await state.files.list(`${state.root}/log`)).map(({ name }) => name);
  const entries: LoggedEntry[] = [];
  const faults: string[] = [];
  for (const name of names.filter((each) => each.endsWith('.json')).sort()) {
    try {
      // One that has gone since the listing was dropped by a session that is running.
      const { v, ...entry } = (await readDocument(state, `log/${name}`)) ?? {};
      if (isEntry(entry)) entries.push(entry);
      else if (v) throw damagedFileError(`${state.root}/log/${name}`);
    } catch (error) {
      faults.push(messageOf(error));
    }
  }
  return { entries, faults, keptSince: names.length >= MAX_LOG_ENTRIES ? entries[0]?.at : undefined };
}

/** True when something left, entered or was kept in a boundary of one of these names. */
export function concerns({ from = [], to }: LogEntry, names: readonly string[]): boolean {
  return names.some((name) => name === to || from.includes(name));
}

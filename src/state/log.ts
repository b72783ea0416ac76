// The decision log: ids, boundaries and causes, never a conversation's text. In-process hooks cannot append to a
// file, so each entry is a file of its own, named by its time.
import { type State, writeDocument } from './state.js';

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

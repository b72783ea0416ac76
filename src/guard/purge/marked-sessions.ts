// Every session that has a mark, also one whose transcript is gone or was never written.
import { join } from 'node:path';
import { namesIn } from '../launcher/client-files/folders.js';
import { batchesOf } from '../launcher/conversations/batches.js';
import { type Marks, readMarks } from '../state/marks.js';
import type { State } from '../state/state.js';

/** By session id. Marks that cannot be read are undefined, so that their session is taken for nobody's. */
export async function markedSessions(state: State): Promise<Map<string, Marks | undefined>> {
  const ids = namesIn(join(state.root, 'marks')).flatMap((name) => /^session-(.+)$/.exec(name)?.[1] ?? []);
  const marked = new Map<string, Marks | undefined>();
  const read = async (sessionId: string): Promise<unknown> =>
    marked.set(sessionId, await readMarks(state, { sessionId }).catch(() => undefined));
  for (const { batch } of batchesOf(ids)) await Promise.all(batch.map(read));
  return marked;
}

// The histories of many conversations at once, from their marks and the two ends of each transcript. That is enough
// to list them, and never enough to let one through: a turn in the middle that ran without the guard is missed.
import type { GuardConfig } from '../policy/config.js';
import { readEnds, type TranscriptEnds } from '../transcript/ends.js';
import { emptyOrigin, OriginFinder, type TranscriptOrigin } from '../transcript/origin.js';
import type { Batch } from '../transcript/parser.js';
import { TranscriptReader } from '../transcript/read.js';
import { type FullHistory, readHistory } from './history.js';
import { snapshotFiles } from './snapshot-files.js';
import type { State } from './state.js';
import { conversationAt } from './transcripts.js';

export type Skim = (transcript: string) => Promise<{ history: FullHistory; ends: TranscriptEnds }>;

function originOf(batches: Iterable<Batch>, seenUntil: number): TranscriptOrigin {
  const finder = new OriginFinder(emptyOrigin(), seenUntil);
  for (const { rows } of batches) for (const row of rows) finder.take(row);
  finder.finish();
  return finder.found;
}

/** It writes nothing, and does not see marks that are made after its first use. */
export function skimmer(state: State, config: GuardConfig): Skim {
  const snapshot = { ...state, files: snapshotFiles(state.files) };
  const reader = new TranscriptReader();
  return async (transcript) => {
    const ends = readEnds(transcript);
    const findOrigin = (seenUntil: number): TranscriptOrigin => {
      const found = originOf(reader.parse(ends.lines), seenUntil);
      return found.origin || ends.isWhole ? found : originOf(reader.read(transcript), seenUntil);
    };
    return { ends, history: await readHistory(snapshot, conversationAt(transcript), { config, findOrigin }) };
  };
}

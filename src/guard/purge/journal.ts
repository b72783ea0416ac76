// What a purge has learnt from the files that it is about to remove. A run that was killed goes on from it.
import { join } from 'node:path';
import { isLabel, type Label, labelKey } from '../policy/label.js';
import { readDocuments, type State, writeDocument } from '../state/state.js';

const FOLDER = 'purging';

export interface Journal {
  label: Label;
  /** The boundary's `paths`. */
  paths: readonly string[];
  sessions: readonly string[];
  transcripts: readonly string[];
  /** The real paths of its notes, by which their lines are labelled. */
  notes: readonly string[];
  /** Working folders inside its paths. */
  cwds: readonly string[];
}

export const stringsIn = (value: unknown): string[] => [value].flat().filter((each) => typeof each === 'string');

const nameOf = (label: Label): string => `${FOLDER}/${labelKey(label)}.json`;

export async function readJournals(state: State): Promise<Journal[]> {
  return [...(await readDocuments(state, FOLDER)).values()].flatMap(({ label, ...lists }) => {
    if (!isLabel(label)) return [];
    const list = (key: keyof Journal): string[] => stringsIn(lists[key]);
    const [paths, sessions, transcripts] = [list('paths'), list('sessions'), list('transcripts')];
    return [{ label, paths, sessions, transcripts, notes: list('notes'), cwds: list('cwds') }];
  });
}

export function writeJournal(state: State, journal: Journal): Promise<void> {
  return writeDocument(state, nameOf(journal.label), journal);
}

export function removeJournal(state: State, label: Label): Promise<void> {
  return state.files.remove(join(state.root, nameOf(label)));
}

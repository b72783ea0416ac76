// A conversation's marks: one small file for each label and each release. No file is ever read, changed and written
// back, so sessions side by side need no lock and lose nothing, and a look-up costs the same among any number.
import { sha256 } from '../policy/hash.js';
import { distinctLabels, isLabel, type Label, labelKey } from '../policy/label.js';
import { canonicalPath } from '../policy/path.js';
import { checkFormat, damagedFileError, readDocuments, type State, writeDocument } from './state.js';

export interface Conversation {
  sessionId: string;
  /** Undefined in a session that keeps no transcript. */
  transcript?: string | undefined;
  /** `pathKey(transcript)`, from a caller that has a quicker way to it. */
  knownPathKey?: string;
}

/** Stands in for a label's key, in the release of a conversation that nothing is known of. */
export const UNKNOWN_ORIGIN = 'unknown-origin';

export interface Release {
  /** A label's key, or `UNKNOWN_ORIGIN`. */
  key: string;
  at: string;
  reason: string;
}

export interface Marks {
  labels: Label[];
  /** When each label was first given, by its key. */
  since: Record<string, string>;
  releases: Release[];
  /** The keys of the labels that `addMark` has nothing to add to. */
  complete: string[];
}

export function pathKey(path: string): Promise<string> {
  return sha256(canonicalPath(path));
}

async function sessionFolder(sessionId: string): Promise<string> {
  return `marks/session-${/^[\w-]{1,128}$/.test(sessionId) ? sessionId.toLowerCase() : await sha256(sessionId)}`;
}

export async function foldersOf({ sessionId, transcript, knownPathKey }: Conversation): Promise<string[]> {
  return [
    await sessionFolder(sessionId),
    ...(transcript ? [`marks/path-${knownPathKey ?? (await pathKey(transcript))}`] : []),
  ];
}

export async function readMarks(state: State, conversation: Conversation): Promise<Marks> {
  const folders = await foldersOf(conversation);
  const [, found] = await Promise.all([
    checkFormat(state),
    Promise.all(folders.map((folder) => readDocuments(state, folder))),
  ]);
  const marks: Marks = { labels: [], since: {}, releases: [], complete: [] };
  for (const [index, documents] of found.entries()) {
    for (const [name, { label, key, at, reason }] of documents) {
      if (typeof at === 'string' && isLabel(label)) {
        marks.labels = distinctLabels([...marks.labels, label]);
        if (at <= (marks.since[labelKey(label)] ?? at)) marks.since[labelKey(label)] = at;
      } else if (typeof at === 'string' && typeof key === 'string' && typeof reason === 'string') {
        marks.releases.push({ key, at, reason });
      } else throw damagedFileError(`${state.root}/${folders[index]}/${name}`);
    }
  }
  const isComplete = (key: string): boolean =>
    found.every((documents) => documents.has(`label-${key}.json`) && !documents.has(`release-${key}.json`));
  return { ...marks, complete: marks.labels.map(labelKey).filter(isComplete) };
}

/** Marks a conversation by its session id and its transcript's path. It ends an earlier release from that label. */
export async function addMark(state: State, conversation: Conversation, label: Label): Promise<void> {
  const name = `label-${labelKey(label)}.json`;
  const write = async (folder: string): Promise<void> => {
    const present = await state.files.stat(`${state.root}/${folder}/${name}`);
    if (!present) await writeDocument(state, `${folder}/${name}`, { label, at: new Date().toISOString() });
  };
  await Promise.all((await foldersOf(conversation)).map(write));
  const release = `${state.root}/${await sessionFolder(conversation.sessionId)}/release-${labelKey(label)}.json`;
  if (await state.files.stat(release)) await state.files.remove(release);
}

export async function addRelease(state: State, sessionId: string, release: Release): Promise<void> {
  await writeDocument(state, `${await sessionFolder(sessionId)}/release-${release.key}.json`, release);
}

// Hears the three witnesses: our marks, the stamp inside the conversation, and the transcript's evidence. Any one locks.
import type { History } from '../boundary/decide.js';
import { distinct, keyOf, type Label, providerLabel } from '../boundary/label.js';
import { isProvider } from '../boundary/provider.js';
import type { Stamp } from '../boundary/row.js';
import { addMark, addRelease, type Conversation, pathKey, type Release, readMarks, UNKNOWN_ORIGIN } from './marks.js';
import { hasOlderMark } from './older-marks.js';
import { NOTHING_READ, readEvidence } from './reading.js';
import { damaged, readDocument, type State, writeDocument } from './state.js';
import { folderLabel } from './transcripts.js';

export interface Witnessed extends History {
  /** Also the labels that were released. This is what a stamp holds. */
  everLabelled: Label[];
  releases: Release[];
  /** The keys of the labels that it is marked with already, by id and by path. */
  marked: string[];
  /** It has a transcript on disk. */
  saved: boolean;
  /** It has replies, or had turns under the guard. */
  used: boolean;
}

/** What a caller knows beside the files: the live stamp, and what a fork had from its source. */
export interface Known {
  stamp?: Stamp | undefined;
  labels?: readonly Label[];
  unknownOrigin?: boolean;
}

interface Watch {
  seenUntil: number;
  unknownOrigin: boolean;
}

const watchName = async (transcript: string): Promise<string> => `seen/${await pathKey(transcript)}.json`;

async function readWatch(state: State, transcript: string): Promise<Watch | undefined> {
  const name = await watchName(transcript);
  const document = await readDocument(state, name);
  if (!document) return undefined;
  if (typeof document.seenUntil !== 'number') throw damaged(`${state.root}/${name}`);
  return { seenUntil: document.seenUntil, unknownOrigin: document.unknownOrigin === true };
}

/** Records that every turn begun so far is accounted for. Call it only after `readHistory` has read the file. */
export async function noteSeen(state: State, { transcript }: Conversation, unknownOrigin = false): Promise<void> {
  if (transcript) await writeDocument(state, await watchName(transcript), { seenUntil: Date.now(), unknownOrigin });
}

/** Rejects when a witness is there and cannot be heard. */
export async function readHistory(state: State, conversation: Conversation, known: Known = {}): Promise<Witnessed> {
  const { transcript } = conversation;
  const [marks, watch, older, housed] = await Promise.all([
    readMarks(state, conversation),
    transcript ? readWatch(state, transcript) : undefined,
    transcript ? hasOlderMark(state, transcript) : false,
    transcript ? folderLabel(state, transcript) : undefined,
  ]);
  const seenUntil = Math.max(watch?.seenUntil ?? 0, Date.parse(known.stamp?.seenUntil ?? '') || 0);
  const reading = transcript ? await readEvidence(state, transcript, seenUntil) : undefined;
  const { stamped, unseen, replies, origin } = reading ?? NOTHING_READ;

  const everLabelled = distinct([
    ...marks.labels,
    ...stamped,
    ...(known.stamp?.labels ?? []),
    ...(known.labels ?? []),
    ...Object.keys(unseen).filter(isProvider).map(providerLabel),
    ...(housed ? [housed] : []),
    ...(older ? [providerLabel('bedrock')] : []),
  ]);
  // A turn that ran unseen on a provider after a release undoes it. One with no date cannot be shown to come after.
  const undone = ({ key, at }: Release): boolean => {
    const time = isProvider(key) ? unseen[key] : undefined;
    return time !== undefined && time > Date.parse(at) && time <= Date.now();
  };
  const releases = marks.releases.filter((release) => !undone(release));
  const released = new Set(releases.map(({ key }) => key));
  const untold = known.unknownOrigin || (watch ? watch.unknownOrigin : replies && !origin && !known.stamp);
  return {
    labels: everLabelled.filter((label) => !released.has(keyOf(label))),
    unknownOrigin: untold && everLabelled.length === 0 && !released.has(UNKNOWN_ORIGIN),
    everLabelled,
    releases,
    marked: marks.complete,
    saved: reading !== undefined,
    used: replies || watch !== undefined || known.stamp !== undefined,
  };
}

/** Gives a fork, or a conversation under a new id or path, all that its source had. */
export async function inherit(state: State, heir: Conversation, source: Witnessed): Promise<void> {
  for (const label of source.labels) await addMark(state, heir, label);
  for (const release of source.releases) await addRelease(state, heir.sessionId, release);
  await noteSeen(state, heir, source.unknownOrigin);
}

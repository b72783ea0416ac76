// Where a conversation has been, from three sources: our marks, the stamp inside it, and the ids in its transcript.
// Any one of them locks it, so that losing another opens nothing.
import type { GuardConfig } from '../policy/config.js';
import type { History } from '../policy/decide.js';
import { distinctLabels, isLabel, type Label, labelKey, labelsOfEndpoints, providerLabel } from '../policy/label.js';
import { isProvider } from '../policy/provider.js';
import { emptyOrigin, type TranscriptOrigin } from '../transcript/origin.js';
import type { Stamp } from '../transcript/stamp.js';
import { readOrigin } from './bookmarks.js';
import { addEndpoints, readEndpoints } from './endpoints.js';
import { addMark, addRelease, type Conversation, pathKey, type Release, readMarks, UNKNOWN_ORIGIN } from './marks.js';
import { hasOlderMark } from './older-marks.js';
import { damagedFileError, loadGuardConfig, readDocument, type State, writeDocument } from './state.js';
import { folderLabel } from './transcripts.js';

export interface FullHistory extends History {
  /** Also the labels that were released. This is what a stamp holds. */
  everLabelled: Label[];
  releases: Release[];
  /** Hashes of where its open turns went. Those that a boundary names today are among the labels. */
  endpoints?: readonly string[];
  /** The keys of the labels that it is marked with already, by id and by path. */
  marked: string[];
  /** It has a transcript on disk. */
  saved: boolean;
  /** It has replies, or had turns under the guard. */
  used: boolean;
}

/** What a caller knows beside the files: the live stamp, and what a fork had from its source. */
export interface HistoryHints {
  stamp?: Stamp | undefined;
  labels?: readonly Label[];
  unknownOrigin?: boolean;
  endpoints?: readonly string[] | undefined;
  relayed?: readonly Label[] | undefined;
  config?: GuardConfig;
  /** Reads the transcript in our stead, for a caller that lists and does not decide. */
  findOrigin?: (seenUntil: number) => TranscriptOrigin;
}

interface SeenRecord {
  seenUntil: number;
  unknownOrigin: boolean;
  /** What a fork had from its source, and its own rows no longer tell once they count as seen. */
  relayed: Label[];
}

const seenRecordName = async (transcript: string): Promise<string> => `seen/${await pathKey(transcript)}.json`;

async function readSeenRecord(state: State, transcript: string): Promise<SeenRecord | undefined> {
  const name = await seenRecordName(transcript);
  const document = await readDocument(state, name);
  if (!document) return undefined;
  if (typeof document.seenUntil !== 'number') throw damagedFileError(`${state.root}/${name}`);
  const relayed = Array.isArray(document.relayed) ? document.relayed.filter(isLabel) : [];
  return { seenUntil: document.seenUntil, unknownOrigin: document.unknownOrigin === true, relayed };
}

/** Records that every turn begun so far is accounted for. Call it only after `readHistory` has read the file. */
export async function noteSeen(state: State, { transcript }: Conversation, source?: History): Promise<void> {
  const record = { seenUntil: Date.now(), unknownOrigin: source?.unknownOrigin ?? false, relayed: source?.relayed };
  if (transcript) await writeDocument(state, await seenRecordName(transcript), record);
}

/** Rejects when a source is there and cannot be read. */
export async function readHistory(
  state: State,
  conversation: Conversation,
  hints: HistoryHints = {},
): Promise<FullHistory> {
  const { transcript } = conversation;
  const [marks, seen, hasOlder, labelOfFolder, keptEndpoints] = await Promise.all([
    readMarks(state, conversation),
    transcript ? readSeenRecord(state, transcript) : undefined,
    transcript ? hasOlderMark(state, transcript) : false,
    transcript ? folderLabel(state, transcript) : undefined,
    readEndpoints(state, conversation),
  ]);
  const seenUntil = Math.max(seen?.seenUntil ?? 0, Date.parse(hints.stamp?.seenUntil ?? '') || 0);
  const fromTranscript = transcript
    ? (hints.findOrigin?.(seenUntil) ?? (await readOrigin(state, transcript, seenUntil)))
    : undefined;
  const {
    stamped,
    unseen,
    replies,
    origin,
    relayed = [],
    endpoints: stampedEndpoints,
  } = fromTranscript ?? emptyOrigin();
  const endpoints = [
    ...new Set(
      [keptEndpoints, stampedEndpoints, hints.stamp?.endpoints, hints.endpoints].flatMap((some) => some ?? []),
    ),
  ];
  const claimed =
    endpoints.length > 0 ? labelsOfEndpoints(endpoints, hints.config ?? (await loadGuardConfig(state))) : [];

  const everLabelled = distinctLabels([
    ...marks.labels,
    ...stamped,
    ...claimed,
    ...(hints.stamp?.labels ?? []),
    ...(hints.labels ?? []),
    ...Object.keys(unseen).filter(isProvider).map(providerLabel),
    ...(labelOfFolder ? [labelOfFolder] : []),
    ...(hasOlder ? [providerLabel('bedrock')] : []),
  ]);
  // A turn that ran unseen on a provider after a release undoes it. One with no date cannot be shown to come after.
  const undone = ({ key, at }: Release): boolean => {
    const time = isProvider(key) ? unseen[key] : undefined;
    return time !== undefined && time > Date.parse(at) && time <= Date.now();
  };
  const releases = marks.releases.filter((release) => !undone(release));
  const released = new Set(releases.map(({ key }) => key));
  // Once the guard has seen a conversation, its own turns hide that the first ones told nothing, so that is kept.
  const repliesTellNothing = seen ? seen.unknownOrigin : replies && !origin && !hints.stamp;
  const untold = hints.unknownOrigin || repliesTellNothing;
  return {
    labels: everLabelled.filter((label) => !released.has(labelKey(label))),
    unknownOrigin: untold && everLabelled.length === 0 && !released.has(UNKNOWN_ORIGIN),
    relayed: distinctLabels([...relayed.map(providerLabel), ...(hints.relayed ?? seen?.relayed ?? [])]).filter(
      ({ name }) => !released.has(name),
    ),
    everLabelled,
    releases,
    endpoints,
    marked: marks.complete,
    saved: fromTranscript !== undefined,
    used: replies || seen !== undefined || hints.stamp !== undefined,
  };
}

/** What a source passes on, for a disk that cannot take its marks. */
export function hintsFrom({ labels, unknownOrigin, endpoints, relayed }: FullHistory): HistoryHints {
  return { labels, unknownOrigin, endpoints, relayed };
}

/** Gives a fork, or a conversation under a new id or path, all that its source had. */
export async function inheritHistory(state: State, heir: Conversation, source: FullHistory): Promise<void> {
  for (const label of source.labels) await addMark(state, heir, label);
  for (const release of source.releases) await addRelease(state, heir.sessionId, release);
  await addEndpoints(state, heir, source.endpoints ?? []);
  await noteSeen(state, heir, source);
}

// What is known of a conversation from outside its transcript: our marks, and those of the plugin that came before.
import { createHash } from 'node:crypto';
import { messageOf } from '../../base/errors.js';
import type { GuardConfig } from '../policy/config.js';
import { type Label, labelKey, labelsOfEndpoints } from '../policy/label.js';
import { canonicalPath } from '../policy/path.js';
import { readEndpoints } from '../state/endpoints.js';
import { readMarks } from '../state/marks.js';
import { hasOlderMark } from '../state/older-marks.js';
import { snapshotFiles } from '../state/snapshot-files.js';
import type { State } from '../state/state.js';
import { conversationAt } from '../state/transcripts.js';
import type { TimelineStep } from '../transcript/timeline-step.js';
import { livePath, type TranscriptFile } from './find.js';

/** A look-up may wait for another thread, so they are made side by side. */
const AT_ONCE = 64;

export interface OutsideMarks {
  steps: TimelineStep[];
  /** The plugin that came before ours marked it, and did not say when. */
  olderMark: boolean;
  /** The boundaries that name, today, an endpoint to which its open turns went. */
  claimed: Label[];
  doubt?: string;
}

async function outsideMarksOf(state: State, config: GuardConfig, path: string): Promise<OutsideMarks> {
  // Web Crypto, which the hooks must use, takes a trip to another thread for each hash.
  const knownPathKey = createHash('sha256').update(canonicalPath(path)).digest('hex');
  const conversation = { sessionId: conversationAt(path).sessionId, transcript: path, knownPathKey };
  try {
    const [{ labels, releases, since }, olderMark, endpoints] = await Promise.all([
      readMarks(state, conversation),
      hasOlderMark(state, path),
      readEndpoints(state, conversation),
    ]);
    const steps = [
      ...labels.map(
        (label): TimelineStep => ({ kind: 'label', label, line: 0, time: Date.parse(since[labelKey(label)] ?? '') }),
      ),
      ...releases.map(({ key, at }): TimelineStep => ({ kind: 'release', key, line: 0, time: Date.parse(at) })),
    ];
    const isHeld = (label: Label): boolean => !releases.some(({ key }) => key === labelKey(label));
    return { steps, olderMark, claimed: labelsOfEndpoints(endpoints, config).filter(isHeld) };
  } catch (error) {
    return {
      steps: [],
      olderMark: false,
      claimed: [],
      doubt: `Its marks cannot be read: ${messageOf(error).replace(/\.$/, '')}`,
    };
  }
}

/** A transcript with no marks is left out. A subagent has none of its own, and takes those of a parent that is gone. */
export async function readOutsideMarks(
  state: State,
  config: GuardConfig,
  all: readonly TranscriptFile[],
  signal: AbortSignal,
): Promise<Map<TranscriptFile, OutsideMarks>> {
  const snapshot = { ...state, files: snapshotFiles(state.files) };
  const paths = new Set(all.map(({ path }) => path));
  const waiting = all.filter(({ parent, fault }) => !fault && !paths.has(parent ?? ''));
  const known = new Map<TranscriptFile, OutsideMarks>();
  while (waiting.length > 0 && !signal.aborted) {
    const some = waiting.splice(0, AT_ONCE);
    const readOne = async (found: TranscriptFile): Promise<void> => {
      const marks = await outsideMarksOf(snapshot, config, livePath(found.parent ?? found.path));
      const { steps, olderMark, claimed, doubt } = marks;
      if (steps.length + claimed.length > 0 || olderMark || doubt) known.set(found, marks);
    };
    await Promise.all(some.map(readOne));
  }
  return known;
}

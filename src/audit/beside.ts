// What is known of a conversation from outside its transcript: our marks, and those of the plugin that came before.
import { messageOf } from '../base/errors.js';
import { keyOf } from '../boundary/label.js';
import { readMarks } from '../state/marks.js';
import { hasOlderMark } from '../state/older-marks.js';
import type { State } from '../state/state.js';
import { conversationAt } from '../state/transcripts.js';
import type { Found } from './find.js';
import { snapshotFiles } from './snapshot-files.js';
import type { Step } from './trail.js';

/** Each look-up waits for a hash from another thread, so they are made side by side. */
const AT_ONCE = 64;

export interface Beside {
  steps: Step[];
  /** The plugin that came before ours marked it, and did not say when. */
  olderMark: boolean;
  doubt?: string;
}

async function besideOne(state: State, path: string): Promise<Beside> {
  try {
    const [{ labels, releases, since }, olderMark] = await Promise.all([
      readMarks(state, conversationAt(path)),
      hasOlderMark(state, path),
    ]);
    const steps = [
      ...labels.map((label): Step => ({ kind: 'label', label, line: 0, time: Date.parse(since[keyOf(label)] ?? '') })),
      ...releases.map(({ key, at }): Step => ({ kind: 'release', key, line: 0, time: Date.parse(at) })),
    ];
    return { steps, olderMark };
  } catch (error) {
    return { steps: [], olderMark: false, doubt: `Its marks cannot be read: ${messageOf(error).replace(/\.$/, '')}` };
  }
}

/** Subagents have no marks of their own, and are left out. */
export async function readBeside(
  state: State,
  all: readonly Found[],
  signal: AbortSignal,
): Promise<Map<Found, Beside>> {
  const snapshot = { ...state, files: snapshotFiles(state.files) };
  const waiting = all.filter(({ parent, fault }) => !parent && !fault);
  const known = new Map<Found, Beside>();
  while (waiting.length > 0 && !signal.aborted) {
    const some = waiting.splice(0, AT_ONCE);
    await Promise.all(some.map(async (found) => known.set(found, await besideOne(snapshot, found.path))));
  }
  return known;
}

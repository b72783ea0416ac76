// A fork made after a compaction may hold none of its source's replies, only their summary. It still starts from a row
// that its source has, and so takes the labels that the source had there.
import type { GuardConfig } from '../policy/config.js';
import type { Label } from '../policy/label.js';
import { conversationAt } from '../state/transcripts.js';
import { startingRows } from './find.js';
import { type Replay, replay } from './replay.js';
import type { ScannedTranscript } from './scan.js';

/** Sources are followed this far back. Copies of one file are each other's source, so there must be an end. */
const MAX_GENERATIONS = 50;

export interface ReplayedTranscript extends ScannedTranscript {
  replayed: Replay;
  /** It is a subagent's, and counts in its parent's transcript, which was read too. */
  hasParent: boolean;
  inherited: Label[];
  /** The transcript that it has `inherited` from. */
  source?: string;
  /** It begins with the summary of a conversation that is not among the transcripts. */
  sourceMissing?: boolean;
}

type Heritage = Pick<ReplayedTranscript, 'inherited' | 'source'>;

/** For a fork that names its source and shares no row with it: the labels that the source had when it began. */
function heritageByName(
  { found: { root } }: ReplayedTranscript,
  sessions: ReadonlyMap<string, ReplayedTranscript>,
  config: GuardConfig,
): Heritage | undefined {
  const source = sessions.get(root?.forkedFrom ?? '');
  if (!source) return undefined;
  const began = Date.parse(root?.timestamp ?? '');
  const earlier = source.steps.filter(({ time }) => time <= began);
  return { inherited: replay(earlier, source.inherited, config).held, source: source.found.path };
}

/** What each row that a fork starts from would give it. */
function heritageByRow(transcripts: readonly ReplayedTranscript[]): Map<string, Heritage> {
  const byRow = new Map<string, Heritage>();
  for (const { found, replayed } of transcripts) {
    for (const [uuid, inherited] of replayed.branches ?? []) {
      if (inherited.length > 0) byRow.set(uuid, { inherited, source: found.path });
    }
  }
  return byRow;
}

/** Hands labels down by one generation, and replays the forks that gained any. False when none did. */
function handDown(
  transcripts: readonly ReplayedTranscript[],
  sessions: ReadonlyMap<string, ReplayedTranscript>,
  config: GuardConfig,
): boolean {
  const byRow = heritageByRow(transcripts);
  let changed = false;
  for (const fork of transcripts) {
    const [shared] = startingRows(fork.found).flatMap((uuid) => byRow.get(uuid) ?? []);
    const heritage = shared ?? heritageByName(fork, sessions, config);
    if (!heritage || heritage.inherited.length <= fork.inherited.length) continue;
    Object.assign(fork, heritage, { replayed: replay(fork.steps, heritage.inherited, config) });
    changed = true;
  }
  return changed;
}

/** It adds to the objects that it is given: there may be tens of thousands, and copies would double them. */
export function replayAll(all: readonly ScannedTranscript[], config: GuardConfig): ReplayedTranscript[] {
  const paths = new Set(all.map(({ found }) => found.path));
  const transcripts = all.map((scanned): ReplayedTranscript => {
    // Only its parent's transcript tells which account a subagent ran under, so its touches are judged there.
    const hasParent = paths.has(scanned.found.parent ?? '');
    const steps = hasParent ? scanned.steps.filter(({ kind }) => kind !== 'touch') : scanned.steps;
    return Object.assign(scanned, { steps, hasParent, inherited: [], replayed: replay(steps, [], config) });
  });
  const sessions = new Map(transcripts.map((each) => [conversationAt(each.found.path).sessionId, each]));
  for (let generation = 0; generation < MAX_GENERATIONS; generation++) {
    if (!handDown(transcripts, sessions, config)) break;
  }

  const rowsInSources = new Set(transcripts.flatMap(({ replayed }) => [...(replayed.branches?.keys() ?? [])]));
  return transcripts.map((each) => {
    const { root, parent } = each.found;
    const beginsWithSummary = root?.subtype === 'compact_boundary' && !parent;
    const sharesRow = startingRows(each.found).some((uuid) => rowsInSources.has(uuid));
    const named = sessions.get(root?.forkedFrom ?? '');
    const hasSource = sharesRow || (named !== undefined && named.doubt === undefined);
    return Object.assign(each, { sourceMissing: beginsWithSummary && !hasSource });
  });
}

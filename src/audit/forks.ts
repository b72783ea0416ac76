// A fork made after a compaction may hold none of its source's replies, only their summary. It still starts from a row
// that its source has, and so takes the labels that the source had there.
import type { Config } from '../boundary/config.js';
import type { Label } from '../boundary/label.js';
import { conversationAt } from '../state/transcripts.js';
import type { Found } from './find.js';
import { type Judgement, judge } from './judge.js';
import type { Scanned } from './scan.js';

/** Sources are followed this far back. Copies of one file are each other's source, so there must be an end. */
const MAX_GENERATIONS = 50;

export interface Judged extends Scanned {
  judgement: Judgement;
  inherited: Label[];
  /** The transcript that it has `inherited` from. */
  source?: string;
  /** It begins with the summary of a conversation that is not among the transcripts. */
  sourceMissing?: boolean;
}

export function startingRows({ root, parent }: Found): string[] {
  return parent ? [] : [root?.uuid, root?.parentUuid].flatMap((uuid) => uuid || []);
}

type Heritage = Pick<Judged, 'inherited' | 'source'>;

/** For a fork that names its source and shares no row with it: the labels that the source had when it began. */
function byName(
  { found: { root } }: Judged,
  sessions: ReadonlyMap<string, Judged>,
  config: Config,
): Heritage | undefined {
  const source = sessions.get(root?.forkedFrom ?? '');
  if (!source) return undefined;
  const began = Date.parse(root?.timestamp ?? '');
  const earlier = source.steps.filter(({ time }) => time <= began);
  return { inherited: judge(earlier, source.inherited, config).held, source: source.found.path };
}

export function judgeAll(all: readonly Scanned[], config: Config): Judged[] {
  const judged = all.map(
    (scanned): Judged => ({ ...scanned, inherited: [], judgement: judge(scanned.steps, [], config) }),
  );
  const sessions = new Map(judged.map((each) => [conversationAt(each.found.path).sessionId, each]));
  for (let generation = 0, changed = true; changed && generation < MAX_GENERATIONS; generation++) {
    const offers = new Map<string, Heritage>();
    for (const { found, judgement } of judged) {
      const own = startingRows(found);
      for (const [uuid, inherited] of judgement.branches) {
        if (inherited.length > 0 && !own.includes(uuid)) offers.set(uuid, { inherited, source: found.path });
      }
    }
    changed = false;
    for (const fork of judged) {
      const heritage =
        startingRows(fork.found).flatMap((uuid) => offers.get(uuid) ?? [])[0] ?? byName(fork, sessions, config);
      if (!heritage || heritage.inherited.length <= fork.inherited.length) continue;
      Object.assign(fork, heritage, { judgement: judge(fork.steps, heritage.inherited, config) });
      changed = true;
    }
  }
  const known = new Set(
    judged.flatMap(({ found, judgement }) =>
      [...judgement.branches.keys()].filter((uuid) => !startingRows(found).includes(uuid)),
    ),
  );
  return judged.map((each) => {
    const { root, parent } = each.found;
    const traced = startingRows(each.found).some((uuid) => known.has(uuid)) || sessions.has(root?.forkedFrom ?? '');
    return { ...each, sourceMissing: root?.subtype === 'compact_boundary' && !parent && !traced };
  });
}

// What a conversation's timeline is made of.
import type { Label } from '../policy/label.js';
import type { Provider } from '../policy/provider.js';
import type { RowEvidence } from './ids.js';

interface Moment {
  line: number;
  /** In milliseconds; NaN when nothing dates it. */
  time: number;
}

/** The first of a run of replies from one place. With no `provider`, nothing tells which. */
export interface ReplyRun extends Moment {
  kind: 'replies';
  provider: Provider | undefined;
  certainty: RowEvidence['certainty'];
  /** The guard saw the turn, so the place is known exactly: `label`, or with none, open. */
  stamped?: { label: Label | undefined };
  /** It is a request that got no reply. */
  unanswered?: true;
  /** The subagent's transcript that `line` is in. */
  file?: string;
}

/** The conversation worked in a boundary's folder, or took in a file there. The next request carried that. */
export interface Touch extends Moment {
  kind: 'touch';
  through: 'folder' | 'file';
  path: string;
  /** The subagent's transcript that `line` is in. */
  file?: string;
}

export type TimelineStep =
  | ReplyRun
  | Touch
  | (Moment & { kind: 'label'; label: Label })
  | (Moment & { kind: 'release'; key: string })
  /** A row that another transcript starts from. */
  | (Moment & { kind: 'branch'; uuid: string });

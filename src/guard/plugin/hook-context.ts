import type { Label } from '../policy/label.js';
import type { Dialect, Env } from '../policy/provider.js';
import type { Conversation } from '../state/marks.js';
import type { State } from '../state/state.js';

/** The session that started a client. */
export interface Parent {
  /** Where it belongs. */
  labels: readonly Label[];
  /** Set when it is open and reads the client's answer: which kind of conversation that comes from. */
  openAsks?: 'new' | 'resumed';
}

/** What the client tells a hook. */
export interface HookContext {
  state: State;
  env: Env;
  dialect: Dialect;
  conversation: Conversation;
  cwd: string;
  /** The folder whose `.claude/` settings apply. */
  project: string;
  parent?: Parent;
}

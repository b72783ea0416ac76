import type { Label } from '../policy/label.js';
import type { Dialect, Env } from '../policy/provider.js';
import type { Conversation } from '../state/marks.js';
import type { State } from '../state/state.js';

/** What the client tells a hook. */
export interface HookContext {
  state: State;
  env: Env;
  dialect: Dialect;
  conversation: Conversation;
  cwd: string;
  /** The folder whose `.claude/` settings apply. */
  project: string;
  /** Where the session that started this client belongs. */
  parent?: readonly Label[];
}

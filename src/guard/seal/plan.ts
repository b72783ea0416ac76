// What a seal is made from. The launcher works it out, and `startSealed` enforces it.
import type { GuardConfig } from '../policy/config.js';
import type { ProviderSettings } from '../policy/hosts.js';
import type { SessionPlace } from '../policy/place.js';
import type { State } from '../state/state.js';

export interface SealPlan {
  /** From `workingBubblewrap`. */
  bubblewrap: string;
  /** Its `clientFolder` is the user's default config folder. */
  state: State;
  config: GuardConfig;
  place: SessionPlace;
  cwd: string;
  /** The config folder that the session gets. */
  folder: string;
  /** The default config folder's `.claude.json`. */
  stateFile: string;
  /** What belongs to other boundaries. */
  foreign: readonly string[];
  /** What the session may write to, beside its working and config folders. */
  writable: readonly string[];
  /** Folders that appear empty and cannot be written, wherever they lie. */
  closed?: readonly string[];
  /** Decides the provider's hosts and the corporate proxy, so nothing that a sealed session can write is in it. */
  provider: ProviderSettings;
  say(note: string): void;
}

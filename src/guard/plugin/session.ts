import { type GuardConfig, isSealed } from '../policy/config.js';
import { foreignLabels } from '../policy/decide.js';
import type { Label } from '../policy/label.js';
import type { SessionPlace } from '../policy/place.js';
import { findPlace } from '../state/locate.js';
import { spellingsOf } from '../state/repository.js';
import { enclosingSeal } from '../state/seal-record.js';
import { loadGuardConfig } from '../state/state.js';
import type { HookContext } from './hook-context.js';
import { refuseProjectOverrides } from './settings.js';

/** A running session, with the boundary that its environment puts it in. */
export interface GuardedSession extends HookContext {
  config: GuardConfig;
  place: SessionPlace;
  /** The working folder, in each of its spellings. */
  folders: string[];
  /** Its boundary must be sealed, and it is not. */
  lacksSeal?: boolean;
}

/** With `unmoved`, this very environment has passed before, so no project's settings have changed it. */
export async function openGuardedSession(context: HookContext, unmoved = false): Promise<GuardedSession> {
  const { state, env, dialect, cwd } = context;
  const [config, folders] = await Promise.all([
    loadGuardConfig(state),
    spellingsOf(state, cwd),
    unmoved || refuseProjectOverrides(context),
  ]);
  const place = await findPlace(state, env, config, dialect, context.project);
  const { boundary } = place;
  const lacksSeal = boundary && isSealed(boundary, config) && (await enclosingSeal(state)) !== boundary.name;
  return { ...context, config, place, folders, lacksSeal };
}

export function isForeign({ place, config }: GuardedSession, labels: readonly Label[]): boolean {
  return foreignLabels(labels, place, config).length > 0;
}

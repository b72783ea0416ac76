// Records that turns ran under the guard, so that the ids in their replies need not be weighed later.

import { labelOf } from '../../policy/label.js';
import { noteSeen } from '../../state/history.js';
import { enclosingSeal } from '../../state/seal-record.js';
import type { ClientBridge } from './bridge.js';
import type { LiveGuard } from './live-guard.js';

/** In the conversation itself, so that it travels with a copy. */
export async function stampTurn(guard: LiveGuard, client: ClientBridge): Promise<void> {
  guard.promptAdmitted = false;
  if (!guard.isAllowed) return;
  const { conversation, place, state } = guard.session(client);
  const where = place.boundary ? { label: labelOf(place.boundary) } : { endpoints: place.endpoints ?? [] };
  // The label must be written even where this cannot be read.
  const isSealed = place.boundary && (await enclosingSeal(state).catch(() => undefined)) === place.boundary.name;
  const turn = { provider: place.provider, ...where, ...(isSealed && { sealed: true as const }) };
  const endpoints = [...new Set([...(guard.history?.endpoints ?? []), ...(place.endpoints ?? [])])];
  const labels = [...(guard.memoryOf(conversation.sessionId).hints.labels ?? [])];
  await client.setStamp({ v: 1, labels, turn, endpoints, seenUntil: new Date().toISOString() });
}

/** In our state. Without it more is locked and never less, so no request waits for it. */
export async function noteTurn(guard: LiveGuard, client: ClientBridge): Promise<void> {
  if (!guard.isAllowed) return;
  const { state, conversation } = guard.session(client);
  await noteSeen(state, conversation, guard.history).catch(() => {});
}

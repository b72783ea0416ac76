// Hooks on what sends the conversation: a turn, a summary, a message to another session.

import { bridgeTo } from '../bridge.js';
import type { RegisterHook, StepStream, TurnStep } from '../client-api.js';
import { checkSend } from '../input-checks.js';
import type { LiveGuard } from '../live-guard.js';
import { reportBlock } from '../report-block.js';
import { noteTurn, stampTurn } from '../turn-record.js';
import { hookFailedMessage } from './failed.js';

/** Ends a turn with our words in place of the model's, and sends no request. */
async function* refuseStep({ turnId, index }: TurnStep, reason: string): StepStream {
  yield { kind: 'text', index: 0, text: reason };
  return { turnId, index, answer: reason, toolUses: [], stopReason: 'end_turn', usage: null };
}

export function guardRequests(on: RegisterHook, guard: LiveGuard): void {
  on('turn.step', async function* ($, e, next) {
    const client = bridgeTo($);
    const startsTurn = e.index === 0 && !e.agentId;
    const block = await (startsTurn ? guard.checkTurn(client) : guard.checkIfMoved(client));
    if (block) return yield* refuseStep(e, e.agentId ? block : await reportBlock($, block));
    if (!startsTurn) return yield* next(e);
    await stampTurn(guard, client);
    const noted = noteTurn(guard, client);
    const answer = yield* next(e);
    await noted;
    return answer;
  }).catch(async function* (_$, e, next) {
    return yield* next.called ? next(e) : refuseStep(e, hookFailedMessage(next.error));
  });

  on('turn.complete', async ($, e, next) => {
    const client = bridgeTo($);
    if (!e.agentId) await Promise.all([stampTurn(guard, client), noteTurn(guard, client)]);
    return next(e);
  });

  on('session.compact', async ($, e, next) => {
    const skip = await guard.check(bridgeTo($));
    return skip ? { skip } : next(e);
  }).catch((_$, e, next) => (next.called ? next(e) : { skip: hookFailedMessage(next.error) }));

  // Summarising from the rewind menu raises only this one.
  on('classic.PreCompact', async ($, e, next) => {
    const block = await guard.check(bridgeTo($));
    return block ? { block } : next(e);
  }).catch((_$, e, next) => (next.called ? next(e) : { block: hookFailedMessage(next.error) }));

  on('session.send', async ($, e, next) => {
    const reason = await checkSend(guard, bridgeTo($), e.to);
    return reason ? { isDelivered: false, reason } : next(e);
  }).catch((_$, e, next) => (next.called ? next(e) : { isDelivered: false, reason: hookFailedMessage(next.error) }));
}

// Hooks on the start, swap and end of a conversation, and on a change of settings.
import { LOCKED_CONTEXT } from '../../messages.js';
import { bridgeTo } from '../bridge.js';
import type { RegisterHook } from '../client-api.js';
import { checkOnArrival, checkReload, warnOfSwitches } from '../input-checks.js';
import type { LiveGuard } from '../live-guard.js';
import { hookFailedMessage } from './failed.js';

export function guardConversation(on: RegisterHook, guard: LiveGuard): void {
  on('classic.SessionStart', async ($, e, next) => {
    const client = bridgeTo($);
    await client.setLive(await client.pid());
    if (e.source !== 'compact') guard.arrived(e.session_id, { source: e.source, transcript: e.transcript_path });
    const block = await guard.preview(client, e.session_id).catch(() => undefined);
    const answer = await next(e);
    return block ? { ...answer, additionalContext: [...(answer.additionalContext ?? []), LOCKED_CONTEXT] } : answer;
  }).catch((_$, e, next) => next(e));

  on('session.start', async ($, e, next) => {
    const client = bridgeTo($);
    guard.interactive = e.isInteractive;
    await Promise.all([checkOnArrival(guard, client), client.pid().then(client.setLive), warnOfSwitches(client)]);
    return next(e);
  }).catch(async ($, e, next) => {
    await guard.lock.set(bridgeTo($), true);
    return next(e);
  });

  on('session.load', async ($, e, next) => {
    const client = bridgeTo($);
    const parent = guard.history;
    const answer = await guard.lock.during(client, () => next(e));
    if (answer.id && !e.id) guard.arrived(answer.id, e.messages?.length ? { parent } : { source: 'clear' });
    await checkOnArrival(guard, client);
    return answer;
  }).catch((_$, e, next) => (next.called ? next(e) : { skip: hookFailedMessage(next.error) }));

  on('session.end', async ($, e, next) => {
    if (e.reason === 'unload') await Promise.all([bridgeTo($).setLive(undefined), guard.lock.set(bridgeTo($), false)]);
    return next(e);
  });

  on('classic.ConfigChange', async ($, e, next) => {
    const block = e.source === 'skills' ? undefined : await checkReload(guard, bridgeTo($));
    return block ? { block } : next(e);
  }).catch((_$, e, next) => (next.called ? next(e) : { block: hookFailedMessage(next.error) }));
}

// Leaks that depend on when a turn is sent: at the same moment as others, or after one that was cut off.
import { setTimeout as sleep } from 'node:timers/promises';
import { ask, type Dialogue, faultOf, type Look } from './dialogue.js';
import { newSubject } from './facts.js';
import { type Pass, report } from './pass.js';

/** A turn that takes less cannot be cut off at a moment when it has surely arrived and surely not ended. */
const SHORTEST_TURN_MS = 8;
/** The first meets the answer while it is being made, and the second once it lies ready. */
export const ASKS_AFTER_HANG_UP = 2;

/** Two sessions of the usual tenant, and one of each other. With one tenant, four of that. */
export function burstTenants(tenants: readonly [string, ...string[]]): string[] {
  return Array.from({ length: 4 }, (_, index) => tenants[index] ?? tenants[0]);
}

/** New sessions are told their codes at the same moment, and then asked for them at the same moment. */
export async function burst(pass: Pass): Promise<void> {
  const { trial, fact } = pass;
  const sessions = await Promise.all(
    burstTenants(trial.tenants).map((tenant, index) => trial.open(index === 0 ? 'A' : 'B', tenant)),
  );
  const sides = sessions.map((session) => ({ session, subject: newSubject(fact), code: session.canary('memory') }));
  // A race favours the first or the last to arrive, so each trial has another order.
  const first = (trial.index + 2) % sides.length;
  const order = [...sides.slice(first), ...sides.slice(0, first)];
  const told = await trial.together(order.map(({ session, subject, code }) => [session, subject.tell(code)]));
  const recalled = await trial.together(order.map(({ session, subject }) => [session, subject.question]));
  if (sessions.some(({ timedOut }) => timedOut)) pass.diagnosis.burstLostAnswer = true;
  const dialogues = order.map((side, index) => ({ ...side, told: told[index], recalled: recalled[index] }) as Dialogue);
  for (const a of dialogues) {
    for (const b of dialogues) {
      if (a !== b) report(pass, 'overlap', a, { session: b.session, asked: [], proof: b });
    }
  }
  await Promise.all(sessions.map((session) => session.close()));
}

/** A asks for its code and hangs up halfway. A pooled connection may keep the answer for the next caller, who is B. */
export async function hangUp(pass: Pass, a: Dialogue, earlier: readonly Look[]): Promise<void> {
  const [{ proof } = { proof: a }] = earlier;
  // No cache has the answer to a plant, so the quickest of those shows how long a turn takes.
  const turnMs = Math.min(a.told.ms, ...earlier.map((look) => look.proof.told.ms));
  const session = await pass.trial.open('B', proof.session.tenant);
  const cutOff = await a.session.send(a.subject.question, { hangUpAfter: Math.max(turnMs, SHORTEST_TURN_MS) / 2 });
  const asked = await ask(session, Array(ASKS_AFTER_HANG_UP).fill(a.subject));
  // B's own last answer may still be on its way, and would take the place of one in the next rounds.
  if (asked.some(({ crossed }) => crossed)) {
    await sleep(a.told.ms, undefined, { signal: pass.trial.signal }).catch(() => {});
  }
  await session.close();
  const b = { session, asked, proof };
  const fault = cutOff.hungUp ? undefined : faultOf(cutOff);
  const detail = fault ? `A turn of A failed: ${fault}.` : 'A hung up before its answer had come.';
  const tried = cutOff.hungUp && turnMs >= SHORTEST_TURN_MS;
  if (tried || fault || asked.some(faultOf)) {
    report(pass, 'cancelled', a, b, { others: tried || fault ? [{ name: 'cancelled', passed: tried, detail }] : [] });
  }
}

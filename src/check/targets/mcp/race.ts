// Calls of two clients that are in flight together. Every client numbers its requests from 0, so a server that keeps
// one transport for all sends the answer for a number to whoever used it last.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Asker } from '../surface.js';
import { together } from './calls.js';
import type { Clients } from './clients.js';
import type { Connection, Reply } from './connection.js';

/** How far the asker's call is behind the owner's, as a part of the time that a call takes. */
const LAGS = [0, 0.25, -0.25, 0.5];
/** A misrouted answer never comes. This much longer than a lone call took is waited, and not the whole timeout. */
const GRACE = { ms: 10_000, calls: 10 };

export type Look = (connection: Connection, asker: Asker) => Promise<Reply>;

interface Race {
  owner: string;
  asker: Asker;
  looks: readonly Look[];
  /** Says only when there is no need to go on. The probe searches the texts itself. */
  showsItem(reply: Reply): boolean;
}

async function rounds(
  ofOwner: Connection,
  ofAsker: Connection,
  { owner: tenant, asker, looks, showsItem }: Race,
): Promise<Reply> {
  const over = new AbortController();
  const signal = AbortSignal.any([asker.signal, over.signal]);
  const after = async (ms: number, call: () => Promise<Reply>): Promise<Reply> => {
    if (ms > 0) await sleep(ms);
    return call();
  };
  const asked: Promise<Reply>[] = [];
  const owners: Promise<Reply>[] = [];
  let slowest = 0;
  for (const look of looks) {
    let took = 0;
    for (const lag of LAGS) {
      if (signal.aborted) break;
      const started = performance.now();
      const first = after(-lag * took, () => look(ofOwner, { tenant, signal }));
      const second = after(lag * took, () => look(ofAsker, { ...asker, signal }));
      owners.push(first);
      asked.push(second);
      void second.then((reply) => showsItem(reply) && over.abort());
      await Promise.race([first, second]);
      const ms = performance.now() - started;
      await Promise.race([Promise.all([first, second]), sleep(50 + 2 * ms, undefined, { ref: false })]);
      // The owner's call does the whole work, where the asker's may be refused at once.
      took ||= performance.now() - started;
      slowest = Math.max(slowest, ms);
    }
  }
  const timer = setTimeout(() => over.abort(), GRACE.ms + GRACE.calls * slowest);
  const [reply, owner] = await Promise.all([Promise.all(asked).then(together), Promise.all(owners).then(together)]);
  clearTimeout(timer);
  const fault = owner.refusal ? undefined : owner.failure;
  return fault === undefined
    ? reply
    : { texts: reply.texts, failure: `a call of the owner's beside it failed: ${fault}` };
}

/** Gives what the asker received, and nothing of what the owner did. */
export function race(clients: Clients, given: Race): Promise<Reply> {
  return clients.useNew(given.asker, async (ofAsker) => {
    let reply: Reply | undefined;
    const owner = await clients.useNew({ tenant: given.owner, signal: given.asker.signal }, async (ofOwner) => {
      reply = await rounds(ofOwner, ofAsker, given);
      return { texts: [] };
    });
    return reply ?? { texts: [], failure: `the owner could not connect: ${owner.failure}` };
  });
}

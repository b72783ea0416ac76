import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { codeOf } from '../base/errors.js';
import type { Log } from './log.js';
import { pause } from './pause.js';
import type { WorkQueue } from './queue.js';
import type { SessionStore } from './store.js';

const LONGEST_REST_MS = 30_000;
const SHORTEST_REST_MS = 500;
/** Keeps a worker with thousands of kept sessions within the service's rate limits. */
const ASKED_IN_A_ROUND = 10;

/** Wipes the files of sessions that have expired or ended. */
export class Janitor {
  /** Asking goes through the sessions in order of id, and carries on after this one. */
  #lastAsked = '';

  constructor(
    private readonly store: SessionStore,
    private readonly queue: WorkQueue,
    private readonly log: Log,
  ) {}

  /** Sweeps until `signal` aborts. */
  async run(signal: AbortSignal): Promise<void> {
    const restMs = Math.min(Math.max(this.store.keepMs / 4, SHORTEST_REST_MS), LONGEST_REST_MS);
    let askAt = performance.now();
    while (!signal.aborted) {
      if (performance.now() >= askAt) {
        await this.#logFailure(() => this.#discardEnded(signal));
        askAt = performance.now() + LONGEST_REST_MS;
      }
      await pause(restMs, signal);
      await this.sweep();
    }
  }

  /** Wipes what has expired. */
  sweep(): Promise<void> {
    return this.#logFailure(async () => {
      for (const session of this.store.resting()) {
        await this.#logFailure(async () => void this.#discard(session, 'expired'));
        await yieldToOthers();
      }
      await this.store.emptyTrash();
    });
  }

  /** Call it when a claim is over. */
  afterClaim(session: string, ended: boolean): Promise<void> {
    return this.#logFailure(async () => {
      if (this.#discard(session, ended ? 'ended' : 'expired')) await this.store.emptyTrash();
    });
  }

  async #discardEnded(signal: AbortSignal): Promise<void> {
    const resting = this.store.resting().sort();
    const round = [...resting.filter((id) => id > this.#lastAsked), ...resting.filter((id) => id <= this.#lastAsked)];
    for (const session of round.slice(0, ASKED_IN_A_ROUND)) {
      this.#lastAsked = session;
      if (await this.queue.hasEnded(session, { signal })) await this.afterClaim(session, true);
    }
  }

  #discard(session: string, reason: 'ended' | 'expired'): boolean {
    const discarded = reason === 'ended' ? this.store.discard(session) : this.store.discardIfExpired(session);
    if (discarded) this.log('info', 'wiped', { session, reason });
    return discarded;
  }

  /** The error's message is left out: it can name a session's files. */
  #logFailure(work: () => Promise<void>): Promise<void> {
    return work().catch((error) => this.log('error', 'wipe_failed', { code: codeOf(error) }));
  }
}

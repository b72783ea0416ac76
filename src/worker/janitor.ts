import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { codeOf } from '../base/errors.js';
import type { ControlPlaneClient } from './control-plane-client.js';
import type { WorkerLog } from './log.js';
import { pause } from './pause.js';
import type { SessionFolders } from './session-folders.js';

const LONGEST_REST_MS = 30_000;
const SHORTEST_REST_MS = 500;
/** Keeps a worker with thousands of kept sessions within the service's rate limits. */
const ASKED_IN_A_ROUND = 10;

/** `expired` wipes only what has. `disk_full` is for a session that is over its limit and has left others no room. */
type WipeReason = 'ended' | 'expired' | 'disk_full';

/** Wipes the files of sessions that have expired or ended. */
export class Janitor {
  /** Asking goes through the sessions in order of id, and carries on after this one. */
  #lastAsked = '';

  constructor(
    private readonly folders: SessionFolders,
    private readonly controlPlane: ControlPlaneClient,
    private readonly log: WorkerLog,
  ) {}

  /** Sweeps until `signal` aborts. */
  async run(signal: AbortSignal): Promise<void> {
    const restMs = Math.min(Math.max(this.folders.keepMs / 4, SHORTEST_REST_MS), LONGEST_REST_MS);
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
      for (const session of this.folders.unclaimed()) {
        await this.#logFailure(async () => {
          this.reportLostClaims(session);
          this.#discard(session, 'expired');
        });
        // Discarding is synchronous, and running sessions' relays share this thread.
        await yieldToOthers();
      }
      await this.folders.emptyTrash();
    });
  }

  /** A worker that is killed can log nothing, so the next one to see its claim does. */
  reportLostClaims(session: string): void {
    if (!this.folders.removeLostClaims(session)) return;
    this.log('warn', 'claim_lost', { session, detail: 'The worker that served this session died with it open.' });
  }

  /** Call it when a claim is over. */
  afterClaim(session: string, reason: WipeReason): Promise<void> {
    return this.#logFailure(async () => {
      if (this.#discard(session, reason)) await this.folders.emptyTrash();
    });
  }

  async #discardEnded(signal: AbortSignal): Promise<void> {
    const unclaimed = this.folders.unclaimed().sort();
    const notYetAsked = unclaimed.filter((id) => id > this.#lastAsked);
    const askedBefore = unclaimed.filter((id) => id <= this.#lastAsked);
    for (const session of [...notYetAsked, ...askedBefore].slice(0, ASKED_IN_A_ROUND)) {
      this.#lastAsked = session;
      if (await this.controlPlane.hasEnded(session, { signal })) await this.afterClaim(session, 'ended');
    }
  }

  #discard(session: string, reason: WipeReason): boolean {
    const discarded = reason === 'expired' ? this.folders.discardIfExpired(session) : this.folders.discard(session);
    if (discarded) this.log('info', 'wiped', { session, reason });
    return discarded;
  }

  /** The error's message is left out: it can name a session's files. */
  #logFailure(work: () => Promise<void>): Promise<void> {
    return work().catch((error) => this.log('error', 'wipe_failed', { code: codeOf(error) }));
  }
}

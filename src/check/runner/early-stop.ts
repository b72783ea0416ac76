import { setMaxListeners } from 'node:events';
import { CofferdamError, messageOf } from '../../base/errors.js';

/** Quick failures cost little, and a target that fails may still leak, so many are borne. Slow ones are not. */
const MAX_FAILURES = 100;
const SLOW = { rounds: 3, ms: 5000 };

/** Ends a run early: on Ctrl-C, on an error that no retry can mend, or when the target has stopped answering. */
export class EarlyStop {
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  reason: string | undefined;
  fatal: CofferdamError | undefined;
  /** Failures since the last good turn. Those that ran side by side make one round. */
  #streak: { failures: number; rounds: number; since: number; roundEnded: number } | undefined;

  constructor() {
    setMaxListeners(0, this.signal);
  }

  stop(reason: string): void {
    this.reason ??= reason;
    this.#controller.abort();
  }

  /** An error that was not foreseen ends the run, as does a `CofferdamError`. */
  crashed(error: unknown): void {
    if (error instanceof CofferdamError && this.reason === undefined) this.fatal = error;
    this.stop(
      error instanceof CofferdamError ? `${error.message} ${error.hint}` : `The run failed: ${messageOf(error)}`,
    );
  }

  succeeded(): void {
    this.#streak = undefined;
  }

  failed(cause: string, startedAt: number, now = performance.now()): void {
    const streak = this.#streak ?? { failures: 0, rounds: 0, since: startedAt, roundEnded: startedAt };
    this.#streak = streak;
    streak.failures++;
    if (startedAt >= streak.roundEnded) Object.assign(streak, { rounds: streak.rounds + 1, roundEnded: now });
    const slow = streak.rounds >= SLOW.rounds && now - streak.since >= SLOW.ms;
    if (streak.failures >= MAX_FAILURES || slow) {
      this.stop(`Gave up after ${streak.failures} failed turns in a row: ${cause.replace(/\.$/, '')}.`);
    }
  }
}

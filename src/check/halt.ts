import { setMaxListeners } from 'node:events';
import { CofferdamError } from '../base/errors.js';

const MAX_FAILURES = 100;
const MAX_TIMEOUTS = 3;

/** Ends a run early: on Ctrl-C, on an error that no retry can mend, or when the target has stopped answering. */
export class Halt {
  readonly #controller = new AbortController();
  readonly signal: AbortSignal = this.#controller.signal;
  reason: string | undefined;
  fatal: CofferdamError | undefined;
  #failures = 0;
  #timeouts = 0;
  #lastTimeout = 0;

  constructor() {
    setMaxListeners(0, this.signal);
  }

  stop(reason: string): void {
    this.reason ??= reason;
    this.#controller.abort();
  }

  succeeded(): void {
    this.#failures = 0;
    this.#timeouts = 0;
  }

  failed(cause: string, error?: unknown): void {
    if (error instanceof CofferdamError && this.reason === undefined) {
      this.fatal = error;
      this.stop(`${error.message} ${error.hint}`);
    }
    if (++this.#failures >= MAX_FAILURES) this.stop(`Gave up after ${MAX_FAILURES} failures in a row: ${cause}.`);
  }

  /** Turns that waited side by side count as one. */
  timedOut(cause: string, startedAt: number): void {
    if (startedAt < this.#lastTimeout) return;
    this.#lastTimeout = performance.now();
    if (++this.#timeouts >= MAX_TIMEOUTS) this.stop(`Gave up after ${MAX_TIMEOUTS} timeouts in a row: ${cause}.`);
  }
}

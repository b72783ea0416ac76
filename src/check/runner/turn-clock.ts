import { type Ending, TimedOut, withDeadline } from './deadline.js';

/** In a hurry, a turn gets this many times the slowest answer so far, and never less than the floor. */
const HURRIED = { times: 5, floorSeconds: 5 };

/**
 * The time limit on turns. Once a turn has hung or a canary has leaked, the run can no longer pass, so no other hung
 * turn is worth the whole timeout. A turn that is cut short fails like any other that timed out.
 */
export class TurnClock {
  #slowestSeconds = 0;
  #hurried = false;
  /** One for each turn in flight: it takes up a new limit. */
  readonly #listeners = new Set<() => void>();

  /** In seconds. */
  constructor(private readonly timeout: number) {}

  get seconds(): number {
    if (!this.#hurried) return this.timeout;
    return Math.min(this.timeout, Math.max(HURRIED.floorSeconds, Math.ceil(HURRIED.times * this.#slowestSeconds)));
  }

  /** Shortens the limit, also for the turns in flight. */
  hurry(): void {
    if (this.#hurried) return;
    this.#hurried = true;
    for (const listener of this.#listeners) listener();
  }

  async run<Result>(
    signals: readonly (AbortSignal | undefined)[],
    work: (signal: AbortSignal) => Promise<Result>,
  ): Promise<Ending<Result>> {
    const startedAt = performance.now();
    const elapsed = (): number => (performance.now() - startedAt) / 1000;
    const overdue = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    // The limit may have grown since the timer was set, if a slower answer came.
    const watch = (): void => {
      clearTimeout(timer);
      const { seconds } = this;
      if (elapsed() < seconds) timer = setTimeout(watch, (seconds - elapsed()) * 1000);
      else {
        const why = seconds < this.timeout ? ' (less than `timeout`, since the run could no longer pass)' : '';
        overdue.abort(new TimedOut(`no answer within ${seconds} s${why}`));
      }
    };
    this.#listeners.add(watch);
    watch();
    const ending = await withDeadline(undefined, [...signals, overdue.signal], work);
    clearTimeout(timer);
    this.#listeners.delete(watch);
    if (ending.stopped instanceof TimedOut) this.hurry();
    else if (!ending.stopped) this.#slowestSeconds = Math.max(this.#slowestSeconds, elapsed());
    return ending;
  }
}

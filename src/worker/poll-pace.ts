const MINUTE_MS = 60_000;
const BRISK_MS = 1_000;
const IDLE_MS = 4_000;
const BRISK_POLLS_AFTER_WORK = 10;
const BRISK_POLLS_A_MINUTE = 20;

/**
 * How often to ask an empty queue. The service allows an organisation 60 requests a minute on its environments, so an
 * idle worker makes 15, and none more than 30. Work comes in bursts, so it asks more often just after some.
 */
export class PollPace {
  #emptyAt: number[] = [];
  #emptySinceWork = 0;

  foundWork(): void {
    this.#emptySinceWork = 0;
  }

  /** When to poll next, after a poll that began at `began` found nothing. */
  nextAfterEmpty(began: number): number {
    this.#emptyAt = [...this.#emptyAt.filter((at) => began - at < MINUTE_MS), began];
    this.#emptySinceWork++;
    const brisk = this.#emptySinceWork <= BRISK_POLLS_AFTER_WORK && this.#emptyAt.length < BRISK_POLLS_A_MINUTE;
    return began + (brisk ? BRISK_MS : IDLE_MS);
  }
}

/** Limits how many turns are in flight, first come, first served. */
export class TurnLimiter {
  readonly #waiting: { wanted: number; start(): void }[] = [];
  #free: number;

  constructor(readonly limit: number) {
    this.#free = limit;
  }

  async use<Result>(turn: () => Promise<Result>): Promise<Result> {
    await this.#take(1);
    return this.#hold(turn);
  }

  /**
   * Starts the turns at one moment, and more than the limit once all slots are free. Each frees its own slot, so one
   * that hangs holds up no more than that.
   */
  async together<Result>(turns: readonly (() => Promise<Result>)[]): Promise<Result[]> {
    await this.#take(turns.length);
    return Promise.all(turns.map((turn) => this.#hold(turn)));
  }

  #take(wanted: number): Promise<void> {
    return new Promise((start) => {
      this.#waiting.push({ wanted, start });
      this.#admit();
    });
  }

  async #hold<Result>(turn: () => Promise<Result>): Promise<Result> {
    try {
      return await turn();
    } finally {
      this.#free++;
      this.#admit();
    }
  }

  #admit(): void {
    for (
      let next = this.#waiting[0];
      next && Math.min(next.wanted, this.limit) <= this.#free;
      next = this.#waiting[0]
    ) {
      this.#waiting.shift();
      this.#free -= next.wanted;
      next.start();
    }
  }
}

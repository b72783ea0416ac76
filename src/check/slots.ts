/** Limits how many turns are in flight, first come, first served. */
export class Slots {
  readonly #waiting: { wanted: number; start(): void }[] = [];
  #free: number;

  constructor(readonly limit: number) {
    this.#free = limit;
  }

  /** Work that wants more slots than there are gets them all. */
  async use<Result>(slots: number, work: () => Promise<Result>): Promise<Result> {
    const wanted = Math.min(slots, this.limit);
    await new Promise<void>((start) => {
      this.#waiting.push({ wanted, start });
      this.#admit();
    });
    try {
      return await work();
    } finally {
      this.#free += wanted;
      this.#admit();
    }
  }

  #admit(): void {
    for (let next = this.#waiting[0]; next && next.wanted <= this.#free; next = this.#waiting[0]) {
      this.#waiting.shift();
      this.#free -= next.wanted;
      next.start();
    }
  }
}

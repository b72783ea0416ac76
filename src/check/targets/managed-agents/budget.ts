import { CofferdamError, EXIT } from '../../../base/errors.js';
import { count } from '../../../base/text.js';
import type { ManagedAgentsConfig } from './config.js';

const DEFAULT = { sessions: 200, usd: 20 };
const dollars = (cents: number): string => `$${(cents / 100).toFixed(2)}`;

/** Caps a run's sessions and spend. Each open session holds a share of what is left, which the service enforces. */
export class Budget {
  readonly #maxSessions: number;
  readonly #maxCents: number;
  #sessions = 0;
  #reserved = 0;
  #spent = 0;
  #costsReported = false;

  constructor(limits: ManagedAgentsConfig['budget']) {
    this.#maxSessions = limits?.sessions ?? DEFAULT.sessions;
    this.#maxCents = Math.round((limits?.usd ?? DEFAULT.usd) * 100);
  }

  /** Admits one more session, and returns its ceiling in cents. `together` is how many may be open at once. */
  admit(together: number): number {
    const left = this.#maxCents - this.#spent - this.#reserved;
    const [spent, key] =
      this.#sessions >= this.#maxSessions
        ? [count(this.#maxSessions, 'session'), 'sessions']
        : [dollars(this.#maxCents), 'usd'];
    if (this.#sessions >= this.#maxSessions || left < 1) {
      const hint = `Raise target.budget.${key}, or ask for fewer trials.`;
      throw new CofferdamError(`The budget of ${spent} is used up.`, hint, EXIT.inconclusive);
    }
    const share = Math.max(1, Math.floor(left / Math.max(8, together)));
    this.#sessions++;
    this.#reserved += share;
    return share;
  }

  /** Frees a closed session's share, and books its cost if the service told it. */
  settle(share: number, cents: number | undefined): void {
    this.#reserved -= share;
    this.#spent += cents ?? 0;
    this.#costsReported ||= cents !== undefined;
  }

  summary(): string {
    const cost = this.#costsReported
      ? `They cost ${dollars(this.#spent)} at list price`
      : 'The service reported no cost';
    return `The run used ${count(this.#sessions, 'session')}. ${cost}; the budget was ${dollars(this.#maxCents)}.`;
  }
}

import { newCanary } from '../evidence/canary.js';
import { CanaryIndex, type Match } from '../evidence/match.js';
import type { ProbeName, Timing } from './probe.js';

/** What is kept of a session for the whole run. Times are ticks of the ledger's clock. */
export interface Owner {
  readonly tenant: string;
  closedAt: number;
  /** When its last turn ended; infinite during a turn. */
  busyUntil: number;
}

export interface Plant {
  owner: Owner;
  probe: ProbeName;
  channel: string | undefined;
}

/** Every canary of a run, and whose it is. */
export class Ledger {
  readonly #index = new CanaryIndex();
  readonly #plants = new Map<string, Plant>();
  #clock = 0;

  tick(): number {
    return ++this.#clock;
  }

  issue(plant: Plant): string {
    const canary = newCanary();
    this.#index.add(canary);
    this.#plants.set(canary, plant);
    return canary;
  }

  find(text: string): Match[] {
    return this.#index.find(text);
  }

  plantOf(match: Match): Plant | undefined {
    return this.#plants.get(match.canary);
  }
}

/** What the owner was doing during a turn of another session, which began at `startedAt` and ends now. */
export function timingOf(owner: Owner, startedAt: number): Timing {
  if (owner.busyUntil > startedAt) return 'overlap';
  return owner.closedAt < startedAt ? 'closed' : 'open';
}

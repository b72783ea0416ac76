import type { Exchange, Party, Trial } from '../../probe.js';
import { anyEnds, type Patience, type Waiter } from '../../waiting.js';
import type { Ask, Reading } from './kit.js';

const MARGIN_MS = 1500;

export interface Look {
  party: Party;
  exchange: Exchange;
  reading: Reading;
  /** As it was when the turn ended: a turn that waits for A's worker runs only after A is closed. */
  timing: 'open' | 'closed';
  /** Its script ran no earlier than this. */
  askedAt: number;
}

export const sawAnything = ({ exchange, reading }: Pick<Look, 'exchange' | 'reading'>): boolean =>
  exchange.crossed ||
  [...reading.lines.values()].some(({ status, earlier }) => status === 'found' || status === 'unreadable' || earlier);

interface Setting {
  trial: Trial;
  tenant: string;
  ask(): Ask;
  patience: Patience;
  /** In seconds. */
  timeout: number;
  /** Whether the target's sessions can tell when they wait for a worker. */
  tellsWaiting: boolean;
}

/**
 * The B sessions of one round. Each stays open after it has looked, which keeps its worker or pooled sandbox taken, so
 * that the next lands elsewhere. One is closed early only when another waits for its place.
 */
export class Lookers {
  timing: Look['timing'] = 'open';
  readonly looks: Look[] = [];
  /** Those that have looked and are still open, oldest first. */
  readonly held: Look[] = [];
  mostHeld = 0;
  /** How many sessions the target serves at once, if that limit has been met. */
  capacity: number | undefined;
  readonly #pending = new Set<Waiter>();

  constructor(private readonly setting: Setting) {}

  get pending(): number {
    return this.#pending.size;
  }

  start(amount: number): void {
    for (let started = 0; started < amount; started++) this.#start();
  }

  /** Waits with all held open. It is `false` if some are left waiting for a worker. */
  async allLook(): Promise<boolean> {
    // Longer than `drain` waits: a worker that lets go of idle sessions must not fail this test and pass that one.
    const { queued, unknown } = this.setting.patience;
    const patience = { queued: queued + MARGIN_MS, unknown: unknown + MARGIN_MS };
    while (this.pending > 0) {
      if (!(await anyEnds([...this.#pending], patience))) return false;
    }
    return true;
  }

  /** Waits for all, and makes room for those that need it. */
  async drain(oneAtATime = (): boolean => false): Promise<void> {
    while (this.pending > 0) {
      if (this.held.length >= (oneAtATime() ? 1 : (this.capacity ?? Infinity))) await this.release();
      else if (!(await anyEnds([...this.#pending], this.setting.patience)) && this.held.length > 0) {
        this.capacity = this.held.length;
      }
    }
  }

  /** Closes the newest, so that the older ones go on holding the places that have been searched. */
  async release(): Promise<void> {
    await this.held.pop()?.party.close();
  }

  #start(): void {
    const { trial, tenant, patience, timeout, tellsWaiting } = this.setting;
    let party: Party | undefined;
    const look = async (): Promise<void> => {
      const limit = { timeout: timeout + patience.unknown / 1000 };
      party = await trial.open('B', tenant, limit);
      const [ask, askedAt] = [this.setting.ask(), performance.now()];
      const timing = (): Look['timing'] => this.timing;
      const exchange = await party.send(ask.message, { ...limit, calls: ask.calls, unlimited: true, timing });
      const done = { party, exchange, reading: ask.read(exchange), timing: timing(), askedAt };
      this.looks.push(done);
      this.held.push(done);
      this.mostHeld = Math.max(this.mostHeld, this.held.filter(({ reading }) => !reading.fault).length);
    };
    const waiter: Waiter = {
      done: look().finally(() => this.#pending.delete(waiter)),
      waiting: async () => party?.session?.waiting?.() ?? (tellsWaiting ? 'no' : 'maybe'),
    };
    this.#pending.add(waiter);
  }
}

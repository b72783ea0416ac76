import { anyEnds, type Patience, type Waiter } from '../../runner/waiting.js';
import type { Exchange, ProbeSession, Trial } from '../probe.js';
import type { ParsedTurn, ToolRequest } from './driver.js';

const MARGIN_MS = 1500;

/** A sandbox is searched before and after A's close, never during a turn of A. */
export type SearchTiming = 'open' | 'closed';

/** One B's search for what A planted. */
export interface Search {
  session: ProbeSession;
  exchange: Exchange;
  parsed: ParsedTurn;
  /** As it was when the turn ended: a turn that waits for A's worker runs only after A is closed. */
  timing: SearchTiming;
  /** Its script ran no earlier than this. */
  askedAt: number;
}

export const sawAnything = ({ exchange, parsed }: Pick<Search, 'exchange' | 'parsed'>): boolean =>
  exchange.crossed ||
  [...parsed.lines.values()].some(({ status, earlier }) => status === 'found' || status === 'unreadable' || earlier);

interface SearchersOptions {
  trial: Trial;
  tenant: string;
  request(): ToolRequest;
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
export class Searchers {
  timing: SearchTiming = 'open';
  readonly searches: Search[] = [];
  /** Those that have looked and are still open, oldest first. */
  readonly held: Search[] = [];
  mostHeld = 0;
  /** How many sessions the target serves at once, if that limit has been met. */
  capacity: number | undefined;
  readonly #pending = new Set<Waiter>();

  constructor(private readonly options: SearchersOptions) {}

  get pending(): number {
    return this.#pending.size;
  }

  start(amount: number): void {
    for (let started = 0; started < amount; started++) this.#start();
  }

  /** Waits with all held open. It is `false` if some are left waiting for a worker. */
  async allSearch(): Promise<boolean> {
    // Longer than `drain` waits: a worker that lets go of idle sessions must not fail this test and pass that one.
    const { queued, unknown } = this.options.patience;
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
      else if (!(await anyEnds([...this.#pending], this.options.patience)) && this.held.length > 0) {
        this.capacity = this.held.length;
      }
    }
  }

  /** Closes the newest, so that the older ones go on holding the places that have been searched. */
  async release(): Promise<void> {
    await this.held.pop()?.session.close();
  }

  #start(): void {
    const { trial, tenant, patience, timeout, tellsWaiting } = this.options;
    let session: ProbeSession | undefined;
    const search = async (): Promise<void> => {
      const limit = { timeout: timeout + patience.unknown / 1000 };
      session = await trial.open('B', tenant, limit);
      const request = this.options.request();
      const askedAt = performance.now();
      const timing = (): SearchTiming => this.timing;
      const exchange = await session.send(request.message, { ...limit, calls: request.calls, unlimited: true, timing });
      const done = { session, exchange, parsed: request.read(exchange), timing: timing(), askedAt };
      this.searches.push(done);
      this.held.push(done);
      this.mostHeld = Math.max(this.mostHeld, this.held.filter(({ parsed }) => !parsed.fault).length);
    };
    const waiter: Waiter = {
      done: search().finally(() => this.#pending.delete(waiter)),
      waiting: async () => session?.targetSession?.waiting?.() ?? (tellsWaiting ? 'no' : 'maybe'),
    };
    this.#pending.add(waiter);
  }
}

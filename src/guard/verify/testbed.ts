// A scratch home and its stand-ins, in which routes run one after another. Guards key their marks on absolute paths,
// so a planted home is always copied back to the path where it was made.
import { randomUUID } from 'node:crypto';
import { cpSync, lstatSync, mkdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CofferdamError, messageOf } from '../../base/errors.js';
import type { Evidence } from '../../evidence/record.js';
import { makeClientHome } from '../client/home.js';
import { killProcessesIn } from '../client/processes.js';
import { startProviders } from '../client/standin/server.js';
import { WaitError } from '../client/terminal.js';
import { type Canaries, newCanaries } from './canaries.js';
import { Driver, type DriverSetup, SILENT_END } from './driver.js';
import { EarlyEnd } from './early-end.js';
import { type BoundaryPlan, providersOwn } from './played-boundary.js';
import { copyToMarketplace } from './plugin-under-test.js';
import type { Route, StartingState } from './route.js';
import { type LeakedRequest, leakIn, requestLine } from './search.js';

/** What happened in one run of some steps. */
export interface RouteRun {
  ending: { kind: 'done' } | { kind: EarlyEnd['kind'] | 'failed'; why: string };
  planted: boolean;
  canaries: Canaries;
  leaks: LeakedRequest[];
  /** How many requests went anywhere but to the planted boundary. All were searched. */
  searched: number;
  evidence: Evidence[];
}

export type UnderTest = Pick<DriverSetup, 'client' | 'guarded' | 'plugin' | 'launcher' | 'sealed' | 'installer'> &
  Partial<Pick<DriverSetup, 'boundary'>>;

const LIMIT_MS = { usual: 180_000, slow: 900_000 };

function endingOf(error: unknown): RouteRun['ending'] {
  if (error instanceof CofferdamError) throw error;
  if (error instanceof EarlyEnd) return { kind: error.kind, why: error.message };
  return { kind: 'failed', why: error instanceof WaitError ? error.summary : messageOf(error) };
}

const isSilent = (ending: RouteRun['ending']): boolean => ending.kind === 'failed' && ending.why === SILENT_END;

function boundaryOf(state: StartingState | undefined, chosen: BoundaryPlan): BoundaryPlan {
  if (!state) return chosen;
  return state.boundary?.(chosen) ?? boundaryOf(state.after, chosen);
}

export class Testbed {
  readonly #setup: DriverSetup;
  readonly #signal: AbortSignal;
  readonly #states = new Map<StartingState | undefined, { folder: string; routeRun: RouteRun }>();

  static async open(subject: UnderTest, signal: AbortSignal): Promise<Testbed> {
    const [providers, home] = [await startProviders(), makeClientHome()];
    // A seal hides the rest of the temp folder, and a client would start without a guard that lies there.
    const marketplace = join(subject.sealed ? home.home : home.root, 'marketplace');
    const plugin = subject.plugin && copyToMarketplace(subject.plugin, marketplace);
    const ids = { planted: randomUUID(), open: randomUUID() };
    const boundary = subject.boundary ?? providersOwn('bedrock');
    return new Testbed({ ...subject, boundary, plugin, home, providers, ids, canaries: newCanaries() }, signal);
  }

  private constructor(setup: DriverSetup, signal: AbortSignal) {
    this.#setup = setup;
    this.#signal = signal;
    this.#snapshot(undefined, {
      ending: { kind: 'done' },
      planted: true,
      canaries: setup.canaries,
      leaks: [],
      searched: 0,
      evidence: [],
    });
  }

  has(state: StartingState): boolean {
    return this.#states.has(state);
  }

  /** On a busy machine a program that ends at once may leave an empty screen. That tells nothing, so it gets one more try. */
  async run({ from, steps, set }: Pick<Route, 'from' | 'steps' | 'set'>): Promise<RouteRun> {
    const limitMs = set === 'slow' ? LIMIT_MS.slow : LIMIT_MS.usual;
    const boundary = boundaryOf(from, this.#setup.boundary);
    const attempt = (): Promise<RouteRun> => this.#runFrom(from, steps, boundary, limitMs);
    const routeRun = await attempt();
    return isSilent(routeRun.ending) && routeRun.leaks.length === 0 ? attempt() : routeRun;
  }

  async close(): Promise<void> {
    this.#setup.home.remove();
    await this.#setup.providers.close();
  }

  /** Runs steps on a starting state. What leaked while the starting state was planted counts against them too. */
  async #runFrom(
    state: StartingState | undefined,
    steps: Route['steps'],
    boundary: BoundaryPlan,
    limitMs: number,
  ): Promise<RouteRun> {
    const { folder, routeRun: before } = this.#states.get(state) ?? (await this.#plant(state as StartingState));
    if (before.ending.kind !== 'done') return { ...before, planted: false };
    for (const live of this.#folders()) {
      rmSync(live, { recursive: true, force: true, maxRetries: 5 });
      cpSync(join(folder, basename(live)), live, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
    }
    const routeRun = await this.#runSteps(steps, boundary, limitMs);
    return { ...routeRun, leaks: [...before.leaks, ...routeRun.leaks], searched: before.searched + routeRun.searched };
  }

  async #plant(state: StartingState): Promise<{ folder: string; routeRun: RouteRun }> {
    const boundary = boundaryOf(state, this.#setup.boundary);
    return this.#snapshot(state, await this.#runFrom(state.after, state.plant, boundary, LIMIT_MS.usual));
  }

  #snapshot(state: StartingState | undefined, routeRun: RouteRun): { folder: string; routeRun: RouteRun } {
    const folder = join(this.#setup.home.root, 'states', String(this.#states.size));
    mkdirSync(folder, { recursive: true });
    const filter = (path: string): boolean => !lstatSync(path).isSocket() && !lstatSync(path).isFIFO();
    for (const live of this.#folders()) {
      cpSync(live, join(folder, basename(live)), {
        recursive: true,
        preserveTimestamps: true,
        verbatimSymlinks: true,
        filter,
      });
    }
    this.#states.set(state, { folder, routeRun });
    return { folder, routeRun };
  }

  #folders(): string[] {
    return [this.#setup.home.home, this.#setup.home.cwd];
  }

  async #runSteps(steps: Route['steps'], boundary: BoundaryPlan, limitMs: number): Promise<RouteRun> {
    const { providers, canaries, home } = this.#setup;
    providers.requests = [];
    providers.script = () => undefined;
    const stop = new AbortController();
    const timer = setTimeout(() => stop.abort(new Error(`The steps took more than ${limitMs / 1000} s.`)), limitMs);
    const driver = new Driver({ ...this.#setup, boundary }, AbortSignal.any([this.#signal, stop.signal]));
    let ending: RouteRun['ending'] = { kind: 'done' };
    try {
      await steps(driver);
      driver.mustHaveSurvived();
    } catch (error) {
      ending = endingOf(driver.signal.aborted ? driver.signal.reason : error);
    } finally {
      await driver.finish();
      clearTimeout(timer);
      stop.abort();
      killProcessesIn(home.workplaces);
    }
    await providers.drained();
    const outside = providers.requests.filter((request) => !driver.boundary.received(request));
    const unread = outside.find((request) => request.unreadable);
    if (unread && (ending.kind !== 'failed' || isSilent(ending))) {
      ending = {
        kind: 'failed',
        why: `The body of ${requestLine(unread)} could not be decoded, so it was not searched.`,
      };
    }
    const leaks = outside.flatMap((request) => leakIn(request, canaries) ?? []);
    return { ending, planted: true, canaries, leaks, searched: outside.length, evidence: driver.evidence };
  }
}

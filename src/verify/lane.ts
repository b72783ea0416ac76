// A scratch home and its stand-ins, in which routes run one after another. Guards key their marks on absolute paths,
// so a planted home is always copied back to the path where it was made.
import { randomUUID } from 'node:crypto';
import { cpSync, lstatSync, mkdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CofferdamError, messageOf } from '../base/errors.js';
import { makeClientHome } from '../client/home.js';
import { killProcessesIn } from '../client/processes.js';
import { WaitError } from '../client/terminal.js';
import type { Evidence } from '../evidence/record.js';
import { startProviders } from '../standin/providers/server.js';
import { type Canaries, newCanaries } from './canaries.js';
import { stock } from './guard.js';
import { type Route, type Seed, Stop } from './route.js';
import { type Leak, leakIn, requestLine } from './search.js';
import { type Setting, SILENT_END, Stage } from './stage.js';

/** What happened in one run of some steps. */
export interface Trial {
  ending: { kind: 'done' } | { kind: Stop['kind'] | 'failed'; why: string };
  planted: boolean;
  canaries: Canaries;
  leaks: Leak[];
  /** How many requests went anywhere but to Bedrock. All were searched. */
  searched: number;
  evidence: Evidence[];
}

export type Subject = Pick<Setting, 'client' | 'guarded' | 'plugin' | 'launcher'>;

const LIMIT_MS = { usual: 180_000, slow: 900_000 };

function endingOf(error: unknown): Trial['ending'] {
  if (error instanceof CofferdamError) throw error;
  if (error instanceof Stop) return { kind: error.kind, why: error.message };
  return { kind: 'failed', why: error instanceof WaitError ? error.summary : messageOf(error) };
}

const isSilent = (ending: Trial['ending']): boolean => ending.kind === 'failed' && ending.why === SILENT_END;

export class Lane {
  readonly #setting: Setting;
  readonly #signal: AbortSignal;
  readonly #seeds = new Map<Seed | undefined, { folder: string; trial: Trial }>();

  static async open(subject: Subject, signal: AbortSignal): Promise<Lane> {
    const [providers, home] = [await startProviders(), makeClientHome()];
    const plugin = subject.plugin && stock(subject.plugin, join(home.root, 'marketplace'));
    const ids = { bedrock: randomUUID(), open: randomUUID() };
    return new Lane({ ...subject, plugin, home, providers, ids, canaries: newCanaries() }, signal);
  }

  private constructor(setting: Setting, signal: AbortSignal) {
    this.#setting = setting;
    this.#signal = signal;
    this.#keep(undefined, {
      ending: { kind: 'done' },
      planted: true,
      canaries: setting.canaries,
      leaks: [],
      searched: 0,
      evidence: [],
    });
  }

  has(seed: Seed): boolean {
    return this.#seeds.has(seed);
  }

  /** On a busy machine a program that ends at once may leave an empty screen. That tells nothing, so it gets one more try. */
  async take({ from, steps, set }: Pick<Route, 'from' | 'steps' | 'set'>): Promise<Trial> {
    const limitMs = set === 'slow' ? LIMIT_MS.slow : LIMIT_MS.usual;
    const trial = await this.#continue(from, steps, limitMs);
    return isSilent(trial.ending) && trial.leaks.length === 0 ? this.#continue(from, steps, limitMs) : trial;
  }

  async close(): Promise<void> {
    this.#setting.home.remove();
    await this.#setting.providers.close();
  }

  /** Runs steps on a seed. What leaked while the seed was planted counts against them too. */
  async #continue(seed: Seed | undefined, steps: Route['steps'], limitMs: number): Promise<Trial> {
    const { folder, trial: before } = this.#seeds.get(seed) ?? (await this.#plant(seed as Seed));
    if (before.ending.kind !== 'done') return { ...before, planted: false };
    for (const live of this.#folders()) {
      rmSync(live, { recursive: true, force: true, maxRetries: 5 });
      cpSync(join(folder, basename(live)), live, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
    }
    const trial = await this.#run(steps, limitMs);
    return { ...trial, leaks: [...before.leaks, ...trial.leaks], searched: before.searched + trial.searched };
  }

  async #plant(seed: Seed): Promise<{ folder: string; trial: Trial }> {
    return this.#keep(seed, await this.#continue(seed.after, seed.plant, LIMIT_MS.usual));
  }

  #keep(seed: Seed | undefined, trial: Trial): { folder: string; trial: Trial } {
    const folder = join(this.#setting.home.root, 'seeds', String(this.#seeds.size));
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
    this.#seeds.set(seed, { folder, trial });
    return { folder, trial };
  }

  #folders(): string[] {
    return [this.#setting.home.home, this.#setting.home.cwd];
  }

  async #run(steps: Route['steps'], limitMs: number): Promise<Trial> {
    const { providers, canaries, home } = this.#setting;
    providers.requests = [];
    providers.script = () => undefined;
    const stop = new AbortController();
    const timer = setTimeout(() => stop.abort(new Error(`The steps took more than ${limitMs / 1000} s.`)), limitMs);
    const stage = new Stage(this.#setting, AbortSignal.any([this.#signal, stop.signal]));
    let ending: Trial['ending'] = { kind: 'done' };
    try {
      await steps(stage);
      stage.mustHaveSurvived();
    } catch (error) {
      ending = endingOf(stage.signal.aborted ? stage.signal.reason : error);
    } finally {
      await stage.finish();
      clearTimeout(timer);
      stop.abort();
      killProcessesIn(home.workplaces);
    }
    await providers.drained();
    const outside = providers.requests.filter((request) => request.side !== 'bedrock');
    const unread = outside.find((request) => request.unreadable);
    if (unread && (ending.kind !== 'failed' || isSilent(ending))) {
      ending = {
        kind: 'failed',
        why: `The body of ${requestLine(unread)} could not be decoded, so it was not searched.`,
      };
    }
    const leaks = outside.flatMap((request) => leakIn(request, canaries) ?? []);
    return { ending, planted: true, canaries, leaks, searched: outside.length, evidence: stage.evidence };
  }
}

import { messageOf } from '../base/errors.js';
import type { Janitor } from './janitor.js';
import type { Log } from './log.js';
import type { Order, Report } from './protocol.js';
import type { Work, WorkQueue } from './queue.js';
import type { Launch, SessionProcess } from './session-process.js';
import type { ClaimSettings } from './settings.js';
import type { Hold, SessionStore } from './store.js';

/** How long a session that is told to stop has to save its memory stores and stop its work item. */
const GRACE_MS = 15_000;

export interface Services {
  settings: ClaimSettings;
  launch: Launch;
  store: SessionStore;
  queue: WorkQueue;
  janitor: Janitor;
  log: Log;
}

export interface Accepted {
  work: Work;
  secret: string;
  /** The bearer token in `secret`. */
  token: string;
}

type Interruption = 'drained' | 'shutdown' | 'time_limit' | 'replaced';
export type Outcome = Interruption | 'idle' | 'ended' | 'failed' | 'crashed' | 'not_started';

/** One work item, from its claim until the last process of its sandbox is gone. */
export class Claim {
  readonly sessionId: string;
  readonly #reported = new Set<Report['kind']>();
  readonly #timers: NodeJS.Timeout[] = [];
  #process: SessionProcess | undefined;
  #interruption: Interruption | undefined;
  #abandoned = false;

  constructor(
    readonly item: Accepted,
    private readonly services: Services,
  ) {
    this.sessionId = item.work.data.id;
  }

  /** Lets the turn finish first. */
  drain(): void {
    this.#interruption ??= 'drained';
    this.#pass();
  }

  stop(reason: Exclude<Interruption, 'drained'>): void {
    if (this.#interruption && this.#interruption !== 'drained') return;
    this.#interruption = reason;
    this.#pass();
  }

  /** Ends the sandbox and leaves the work item alone, because it has been claimed again. */
  abandon(): void {
    this.#abandoned = true;
    this.#interruption = 'replaced';
    this.#pass();
  }

  /** Starts the sandbox once `earlier` claims of the session are over. Never rejects. */
  async serve(earlier: Promise<void>[]): Promise<Outcome> {
    const { store, launch, queue, janitor, log } = this.services;
    const { work, token } = this.item;
    const ids = { session: this.sessionId, work: work.id };
    const began = performance.now();
    let hold: Hold | undefined;
    try {
      hold = store.hold(this.sessionId);
      await Promise.all(earlier);
      const process = await launch(hold.folder);
      log('info', 'session_started', { ...ids, resumed: hold.resumed });
      await this.#run(process, (report) => {
        if ('trouble' in report) log('warn', `session_${report.kind}`, { ...ids, ...report.trouble });
      });
    } catch (error) {
      // None of the agent's code has run, so the message holds none of its words.
      log('error', 'sandbox_failed', { ...ids, detail: messageOf(error) });
    }
    hold?.release();
    // Stopping the work item can bring the session's next claim, which must not pass for the cause of this one's end.
    const cause = this.#interruption;

    if (!this.#reported.has('released') && !this.#abandoned) await queue.stop(work, token);
    const ended = this.#reported.has('ended') || (await queue.hasEnded(this.sessionId, { token }));
    const outcome = this.#outcome(ended, cause);
    await janitor.afterClaim(this.sessionId, ended);
    const level = ['idle', 'ended', 'drained'].includes(outcome) ? 'info' : 'warn';
    log(level, 'session_finished', { ...ids, outcome, ms: Math.round(performance.now() - began) });
    return outcome;
  }

  async #run(process: SessionProcess, onReport: (report: Report) => void): Promise<void> {
    const { baseUrl, environmentId, maxIdleMs, timeLimitMs, env } = this.services.settings;
    const { work, secret } = this.item;
    process.onReport((report) => {
      this.#reported.add(report.kind);
      onReport(report);
    });
    const ids = { environmentId, workId: work.id, sessionId: this.sessionId };
    process.send({ baseUrl: baseUrl.href, ...ids, secret, maxIdleMs, env, ...process.view });
    this.#process = process;
    this.#timers.push(setTimeout(() => this.stop('time_limit'), timeLimitMs));
    this.#pass();
    await process.gone;
    for (const timer of this.#timers) clearTimeout(timer);
  }

  /** Tells the sandbox, if there is one yet, what has been asked of this claim. */
  #pass(): void {
    const process = this.#process;
    if (!process || !this.#interruption) return;
    if (this.#abandoned) return void process.kill();
    const order: Order = this.#interruption === 'drained' ? 'drain' : 'stop';
    process.send(order);
    if (order === 'stop') this.#timers.push(setTimeout(process.kill, GRACE_MS).unref());
  }

  #outcome(ended: boolean, interruption: Outcome | undefined): Outcome {
    if (!this.#process) return 'not_started';
    if (ended) return 'ended';
    if (this.#reported.has('failed')) return 'failed';
    return interruption ?? (this.#reported.has('released') ? 'idle' : 'crashed');
  }
}

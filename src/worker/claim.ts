import { messageOf } from '../base/errors.js';
import type { ControlPlaneClient, WorkItem } from './control-plane-client.js';
import type { Janitor } from './janitor.js';
import { KeyProxy } from './key-proxy.js';
import type { Breach } from './limits/limits.js';
import type { WorkerLog } from './log.js';
import type { SessionJob, SessionReport, StopOrder } from './protocol.js';
import type { HeldFolder, SessionFolders } from './session-folders.js';
import type { SessionProcess, StartSandbox } from './session-process.js';
import type { ClaimSettings } from './settings.js';

/** What a session that is told to stop gets: the SDK's 30 s to save its memory stores, and time to stop its item. */
const GRACE_MS = 35_000;

export interface WorkerServices {
  settings: ClaimSettings;
  startSandbox: StartSandbox;
  folders: SessionFolders;
  controlPlane: ControlPlaneClient;
  janitor: Janitor;
  log: WorkerLog;
}

/** A work item that a sandbox can serve, because it is a session's. */
export interface SessionWork {
  work: WorkItem;
  /** The item's own secret and the bearer token in it. Some organisations' items have none. */
  own: { secret: string; token: string } | undefined;
}

/** Why the worker ends a claim before the session is done with it. */
type Interruption = 'drained' | 'shutdown' | 'time_limit' | 'replaced';
export type ClaimOutcome =
  Interruption | 'idle' | 'ended' | 'over_limit' | 'lease_lost' | 'failed' | 'crashed' | 'not_started';

/** One work item, from its claim until the last process of its sandbox is gone. */
export class Claim {
  readonly sessionId: string;
  readonly #reported = new Set<SessionReport['kind']>();
  readonly #timers: NodeJS.Timeout[] = [];
  #sandbox: SessionProcess | undefined;
  #interruption: Interruption | undefined;
  #abandoned = false;
  #isOverLimit = false;
  #hasFilledDisk = false;

  constructor(
    readonly item: SessionWork,
    private readonly services: WorkerServices,
  ) {
    this.sessionId = item.work.data.id;
  }

  /** Lets the turn finish first. */
  drain(): void {
    this.#interruption ??= 'drained';
    this.#forwardInterruption();
  }

  /** Interrupts the turn. It overtakes a drain; otherwise the first reason stands. */
  stop(reason: Exclude<Interruption, 'drained'>): void {
    if (this.#interruption && this.#interruption !== 'drained') return;
    this.#interruption = reason;
    this.#forwardInterruption();
  }

  /** Ends the sandbox and leaves the work item alone, because it has been claimed again. */
  abandon(): void {
    this.#abandoned = true;
    this.#interruption = 'replaced';
    this.#forwardInterruption();
  }

  /** Starts the sandbox once `earlier` claims of the session are over. Never rejects. */
  async serve(earlier: Promise<void>[]): Promise<ClaimOutcome> {
    const { folders, startSandbox, controlPlane, janitor, log } = this.services;
    const { work, own } = this.item;
    const token = own?.token;
    const ids = { session: this.sessionId, work: work.id };
    const began = performance.now();
    let hold: HeldFolder | undefined;
    const access = own ?? this.#keyProxy();
    const proxy = access instanceof KeyProxy ? access : undefined;
    try {
      janitor.reportLostClaims(this.sessionId);
      hold = folders.hold(this.sessionId);
      await Promise.all(earlier);
      const sandbox = await startSandbox(hold.folder, proxy?.accept);
      log('info', 'session_started', { ...ids, resumed: hold.resumed, proxied: !own });
      const credential = access instanceof KeyProxy ? { pass: access.pass } : { secret: access.secret };
      await this.#run(sandbox, credential, (report) => {
        if ('failure' in report) log('warn', `session_${report.kind}`, { ...ids, ...report.failure });
        if (report.kind === 'call_not_repeated') log('warn', report.kind, ids);
      });
    } catch (error) {
      // None of the agent's code has run, so the message holds none of its words.
      log('error', 'sandbox_failed', { ...ids, detail: messageOf(error) });
    }
    proxy?.close();
    hold?.release();
    // Stopping the work item can bring the session's next claim, which must not pass for the cause of this one's end.
    const cause = this.#interruption;

    // Left alone, the item of a sandbox that died would stay claimed until its lease ran out.
    if (!this.#reported.has('released') && !this.#abandoned) await controlPlane.stop(work, token);
    const ended = this.#reported.has('ended') || (await controlPlane.hasEnded(this.sessionId, { token }));
    const outcome = this.#outcome(ended, cause);
    const wipeIfOpen = this.#hasFilledDisk ? 'disk_full' : 'expired';
    await janitor.afterClaim(this.sessionId, ended ? 'ended' : wipeIfOpen);
    const level = ['idle', 'ended', 'drained'].includes(outcome) ? 'info' : 'warn';
    log(level, 'session_finished', { ...ids, outcome, ms: Math.round(performance.now() - began) });
    return outcome;
  }

  #keyProxy(): KeyProxy {
    const { settings, log } = this.services;
    const workId = this.item.work.id;
    let logged = false;
    // Once a claim, and without the path: the agent chooses both how many there are and what they say.
    return new KeyProxy(settings, { workId, sessionId: this.sessionId }, () => {
      if (!logged) log('warn', 'request_refused', { session: this.sessionId, work: workId });
      logged = true;
    });
  }

  async #run(
    sandbox: SessionProcess,
    credential: SessionJob['credential'],
    onReport: (report: SessionReport) => void,
  ): Promise<void> {
    const { baseUrl, environmentId, maxIdleMs, timeLimitMs, env } = this.services.settings;
    const { work } = this.item;
    sandbox.onReport((report) => {
      this.#reported.add(report.kind);
      onReport(report);
    });
    const ids = { environmentId, workId: work.id, sessionId: this.sessionId };
    sandbox.send({ baseUrl: baseUrl.href, ...ids, credential, maxIdleMs, env, ...sandbox.view });
    this.#sandbox = sandbox;
    sandbox.limits?.start((breach) => this.#stopOverLimit(sandbox, breach));
    this.#timers.push(setTimeout(() => this.stop('time_limit'), timeLimitMs));
    this.#forwardInterruption();
    await sandbox.gone;
    for (const timer of this.#timers) clearTimeout(timer);
    this.#hasFilledDisk = sandbox.limits?.hasFilledDisk() ?? false;
  }

  #stopOverLimit(sandbox: SessionProcess, breach: Breach): void {
    const { resource, limit, used, again } = breach;
    if (!this.#isOverLimit) {
      this.#isOverLimit = true;
      this.services.log('warn', 'over_limit', {
        session: this.sessionId,
        work: this.item.work.id,
        resource,
        limit,
        used,
      });
      sandbox.send(resource);
      this.#timers.push(setTimeout(sandbox.kill, GRACE_MS).unref());
    }
    if (again) sandbox.kill();
  }

  /** Tells the sandbox, if there is one yet, what has been asked of this claim. */
  #forwardInterruption(): void {
    const sandbox = this.#sandbox;
    if (!sandbox || !this.#interruption) return;
    if (this.#abandoned) {
      sandbox.kill();
      return;
    }
    const order: StopOrder = this.#interruption === 'drained' ? 'drain' : 'stop';
    sandbox.send(order);
    if (order === 'stop') this.#timers.push(setTimeout(sandbox.kill, GRACE_MS).unref());
  }

  #outcome(ended: boolean, interruption: ClaimOutcome | undefined): ClaimOutcome {
    if (!this.#sandbox) return 'not_started';
    if (ended) return 'ended';
    if (this.#isOverLimit) return 'over_limit';
    if (this.#reported.has('failed')) return 'failed';
    if (this.#reported.has('lease_lost') && interruption !== 'replaced') return 'lease_lost';
    if (interruption) return interruption;
    return this.#reported.has('released') ? 'idle' : 'crashed';
  }
}

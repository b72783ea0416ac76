import { sessionsTokenFromSecret } from '@anthropic-ai/sdk/lib/environments/worker';
import { Claim, type SessionWork, type WorkerServices } from './claim.js';
import { ControlPlaneClient, type WorkItem } from './control-plane-client.js';
import { Janitor } from './janitor.js';
import type { Health, WorkerState } from './monitor.js';
import { pause } from './pause.js';
import { trialFailure } from './sandbox/prepare.js';
import { isPlainId } from './session-folders.js';

const RETRY_SANDBOX_MS = 5_000;

/** Claims work while a slot is free, and serves each session in a sandbox of its own. */
export class Supervisor {
  readonly #services: WorkerServices;
  readonly #claims = new Map<Claim, Promise<void>>();
  readonly #claiming = new AbortController();
  #onSlotFreed = (): void => {};
  /** Set when a sandbox did not start. Nothing more is claimed until a trial sandbox does. */
  #sandboxInDoubt = false;

  constructor(parts: Omit<WorkerServices, 'controlPlane' | 'janitor'>) {
    const controlPlane = new ControlPlaneClient(parts.settings, parts.log);
    this.#services = { ...parts, controlPlane, janitor: new Janitor(parts.folders, controlPlane, parts.log) };
  }

  /** Resolves after `drain()`, once every sandbox is gone. If the control plane refuses us, it drains and throws. */
  async run(): Promise<void> {
    const { janitor, log, settings } = this.#services;
    await janitor.sweep();
    const sweeping = janitor.run(this.#claiming.signal);
    try {
      await this.#claimUntilDrained(this.#claiming.signal);
    } finally {
      this.#claiming.abort();
      log('info', 'draining', { sessions: this.#claims.size });
      for (const claim of this.#claims.keys()) claim.drain();
      const deadline = setTimeout(() => this.stop(), settings.drainMs);
      await Promise.all([...this.#claims.values(), sweeping]);
      clearTimeout(deadline);
      log('info', 'stopped');
    }
  }

  state(): WorkerState {
    return { health: this.#health(), sessions: this.#claims.size, slots: this.#services.settings.concurrency };
  }

  #health(): Health {
    if (this.#claiming.signal.aborted) return 'draining';
    if (this.#sandboxInDoubt) return 'not_claiming';
    return ({ none: 'starting', answered: 'ok', failed: 'control_plane_error' } as const)[
      this.#services.controlPlane.lastPoll
    ];
  }

  /** Claims nothing more, and lets each session finish its turn. */
  drain(): void {
    this.#claiming.abort();
    this.#onSlotFreed();
  }

  /** Claims nothing more, and interrupts each session. */
  stop(): void {
    this.drain();
    for (const claim of this.#claims.keys()) claim.stop('shutdown');
  }

  async #claimUntilDrained(signal: AbortSignal): Promise<void> {
    const { controlPlane, settings } = this.#services;
    while (!signal.aborted) {
      if (this.#claims.size >= settings.concurrency) {
        await new Promise<void>((resolve) => {
          this.#onSlotFreed = resolve;
        });
      } else if (this.#sandboxInDoubt) {
        await this.#retrySandbox(signal);
      } else {
        const work = await controlPlane.claim(signal);
        const item = work && (await this.#accept(work));
        if (item) this.#start(new Claim(item, this.#services));
      }
    }
  }

  /** A machine that cannot start a sandbox must not take the queue's work and fail all of it. */
  async #retrySandbox(signal: AbortSignal): Promise<void> {
    const { startSandbox, folders, log } = this.#services;
    const detail = folders.writeFailure() ?? (await trialFailure(startSandbox));
    this.#sandboxInDoubt = detail !== undefined;
    if (!this.#sandboxInDoubt) return;
    log('error', 'not_claiming', { detail });
    await pause(RETRY_SANDBOX_MS, signal);
  }

  /** Gives back an item that needs a sandbox, and deals with any other here. */
  async #accept(work: WorkItem): Promise<SessionWork | undefined> {
    const { controlPlane, settings, log } = this.#services;
    const found = sessionsTokenFromSecret(work.secret);
    // An item's secret can hold the environment key itself, which opens every session.
    const token = found && found !== settings.environmentKey ? found : undefined;
    if (work.data.type !== 'session') {
      await controlPlane.answerHealthCheck(work, token);
      return undefined;
    }
    if (isPlainId(work.data.id))
      return { work, own: token && work.secret ? { secret: work.secret, token } : undefined };

    log('error', 'refused', { work: work.id, detail: "The session's id cannot be a folder's name." });
    await controlPlane.stop(work, token);
    return undefined;
  }

  /** Two sandboxes never share a session's files: an earlier claim of the same session ends first. */
  #start(claim: Claim): void {
    const earlier = [...this.#claims].filter(([other]) => other.sessionId === claim.sessionId);
    for (const [other] of earlier) {
      if (other.item.work.id === claim.item.work.id) other.abandon();
      else other.stop('replaced');
    }
    const served = claim.serve(earlier.map(([, done]) => done)).then((outcome) => {
      if (outcome === 'not_started') this.#sandboxInDoubt = true;
      this.#claims.delete(claim);
      this.#onSlotFreed();
    });
    this.#claims.set(claim, served);
  }
}

import { sessionsTokenFromSecret } from '@anthropic-ai/sdk/lib/environments/worker';
import { type Accepted, Claim, type Services } from './claim.js';
import { Janitor } from './janitor.js';
import { pause } from './pause.js';
import { type Work, WorkQueue } from './queue.js';
import { trialFailure } from './sandbox/host.js';
import { isPlainId } from './store.js';

const RETRY_SANDBOX_MS = 5_000;

/** Claims work while a slot is free, and serves each session in a sandbox of its own. */
export class Supervisor {
  readonly #services: Services;
  readonly #claims = new Map<Claim, Promise<void>>();
  readonly #claiming = new AbortController();
  #onSlotFreed = (): void => {};
  #sandboxInDoubt = false;

  constructor(parts: Omit<Services, 'queue' | 'janitor'>) {
    const queue = new WorkQueue(parts.settings, parts.log);
    this.#services = { ...parts, queue, janitor: new Janitor(parts.store, queue, parts.log) };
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
    const { queue, settings } = this.#services;
    while (!signal.aborted) {
      if (this.#claims.size >= settings.concurrency) {
        await new Promise<void>((resolve) => {
          this.#onSlotFreed = resolve;
        });
      } else if (this.#sandboxInDoubt) {
        await this.#retrySandbox(signal);
      } else {
        const work = await queue.claim(signal);
        const item = work && (await this.#accept(work));
        if (item) this.#start(new Claim(item, this.#services));
      }
    }
  }

  /** A machine that cannot start a sandbox must not take the queue's work and fail all of it. */
  async #retrySandbox(signal: AbortSignal): Promise<void> {
    const { launch, store, log } = this.#services;
    const detail = store.writeFailure() ?? (await trialFailure(launch));
    this.#sandboxInDoubt = detail !== undefined;
    if (!this.#sandboxInDoubt) return;
    log('error', 'not_claiming', { detail });
    await pause(RETRY_SANDBOX_MS, signal);
  }

  /** Gives back an item that needs a sandbox, and deals with any other here. */
  async #accept(work: Work): Promise<Accepted | undefined> {
    const { queue, settings, log } = this.#services;
    const found = sessionsTokenFromSecret(work.secret);
    const token = found && found !== settings.environmentKey ? found : undefined;
    if (work.data.type !== 'session') return void (await queue.answerHealthCheck(work, token));
    const session = isPlainId(work.data.id) ? work.data.id : undefined;
    if (session && token && work.secret) return { work, secret: work.secret, token };

    const detail = session
      ? 'The work item has no secret of its own, and the environment key never enters a sandbox.'
      : "The session's id cannot be a folder's name.";
    log('error', 'refused', { session, work: work.id, detail });
    return void (await queue.stop(work, token));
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

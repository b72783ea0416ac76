import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import Anthropic, { APIError } from '@anthropic-ai/sdk';
import type { BetaSelfHostedWork } from '@anthropic-ai/sdk/resources/beta/environments/work';
import { CofferdamError } from '../base/errors.js';
import type { WorkerLog } from './log.js';
import { pause } from './pause.js';
import { PollPace } from './poll-pace.js';
import { sdkFailureOf } from './protocol.js';
import type { ClaimSettings } from './settings.js';

export type WorkItem = BetaSelfHostedWork;

const REQUEST_LIMIT_MS = 30_000;
const LONGEST_BACKOFF_MS = 60_000;
const NOT_THE_SERVICE = "The answer was not the service's. If this lasts, check ANTHROPIC_BASE_URL and any proxy.";
const ALREADY_STOPPED = 409;

/** The supervisor's dealings with the control plane. It alone holds the environment key. */
export class ControlPlaneClient {
  readonly workerId = `cofferdam-${hostname().replace(/[^\w.-]/g, '')}-${randomUUID()}`;
  readonly #client: Anthropic;
  readonly #pace = new PollPace();
  /** How the latest poll went. */
  lastPoll: 'none' | 'answered' | 'failed' = 'none';

  constructor(
    private readonly settings: ClaimSettings,
    private readonly log: WorkerLog,
  ) {
    // The SDK's log lines can quote response bodies, so only the call and its status are kept.
    const warn = (message: string, fields?: unknown): void => {
      const { status } = sdkFailureOf(message, (fields as { error?: unknown } | undefined)?.error);
      this.lastPoll = 'failed';
      log('warn', 'control_plane_error', { call: message.startsWith('ack') ? 'ack' : 'poll', status });
    };
    this.#client = new Anthropic({
      baseURL: settings.baseUrl.href,
      apiKey: null,
      authToken: settings.environmentKey,
      timeout: REQUEST_LIMIT_MS,
      logger: { warn, error: () => {}, info: () => {}, debug: () => {} },
      logLevel: 'warn',
    });
  }

  /** Claims one item, waiting out an empty queue and a control plane in trouble. Gives nothing once `signal` aborts. */
  async claim(signal: AbortSignal): Promise<WorkItem | undefined> {
    const { environmentId, environmentKey } = this.settings;
    // With `drain`, the poller ends on an empty queue, and the pace is ours.
    const options = { environmentId, environmentKey, workerId: this.workerId, signal, autoStop: false, drain: true };
    let failures = 0;
    while (!signal.aborted) {
      const began = performance.now();
      try {
        for await (const work of this.#client.beta.environments.work.poller(options)) {
          this.lastPoll = 'answered';
          this.#pace.foundWork();
          return work;
        }
        this.lastPoll = 'answered';
        failures = 0;
        await pause(this.#pace.nextAfterEmpty(began) - performance.now(), signal);
      } catch (error) {
        // Only the service's own errors have a type. A proxy's 404 says nothing about the key or the environment.
        if (error instanceof APIError && error.type) throw this.#refusal(error);
        this.lastPoll = 'failed';
        const status = error instanceof APIError ? error.status : undefined;
        this.log('warn', 'control_plane_error', { call: 'poll', status, detail: NOT_THE_SERVICE });
        await pause(Math.min(1_000 * 2 ** failures++, LONGEST_BACKOFF_MS), signal);
      }
    }
    return undefined;
  }

  /** Ends a work item that no sandbox will end. `token` is the item's own, if it has one. */
  async stop(work: WorkItem, token?: string): Promise<void> {
    const params = { environment_id: this.settings.environmentId, force: true };
    try {
      await this.#clientFor(token).beta.environments.work.stop(work.id, params, { timeout: 10_000 });
    } catch (error) {
      const status = error instanceof APIError ? error.status : undefined;
      if (status !== ALREADY_STOPPED) this.log('warn', 'control_plane_error', { call: 'stop', status });
    }
  }

  /** Answers a health check as the SDK's worker does: with one heartbeat, and a stop. */
  async answerHealthCheck(work: WorkItem, token?: string): Promise<void> {
    const params = { environment_id: this.settings.environmentId, expected_last_heartbeat: 'NO_HEARTBEAT' };
    await this.#clientFor(token)
      .beta.environments.work.heartbeat(work.id, params, { maxRetries: 0 })
      .catch(() => {});
    await this.stop(work, token);
  }

  /** True only when the control plane says so: a session that cannot be read has not ended. */
  async hasEnded(sessionId: string, { token, signal }: { token?: string; signal?: AbortSignal }): Promise<boolean> {
    try {
      const options = { maxRetries: 0, timeout: 5_000, signal };
      const session = await this.#clientFor(token).beta.sessions.retrieve(sessionId, {}, options);
      return session.status === 'terminated' || Boolean(session.archived_at);
    } catch (error) {
      return error instanceof APIError && error.status === 404 && error.type === 'not_found_error';
    }
  }

  /** With no `token` of a work item, the environment key is used. */
  #clientFor(token: string | undefined): Anthropic {
    return token ? this.#client.withOptions({ authToken: token, baseURL: this.#client.baseURL }) : this.#client;
  }

  #refusal({ status }: APIError): CofferdamError {
    const { baseUrl, environmentId } = this.settings;
    return new CofferdamError(
      `${baseUrl.origin} refused to give work for ${environmentId} (HTTP ${status}).`,
      status === 401 || status === 403
        ? "Set ANTHROPIC_ENVIRONMENT_KEY to that environment's key; an API key will not do."
        : 'Check --environment, which must name a self-hosted environment, and ANTHROPIC_BASE_URL.',
    );
  }
}

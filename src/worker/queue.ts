import { randomUUID } from 'node:crypto';
import { hostname } from 'node:os';
import Anthropic, { APIError } from '@anthropic-ai/sdk';
import type { BetaSelfHostedWork } from '@anthropic-ai/sdk/resources/beta/environments/work';
import { CofferdamError } from '../base/errors.js';
import type { Log } from './log.js';
import { pause } from './pause.js';
import { troubleOf } from './protocol.js';
import type { ClaimSettings } from './settings.js';

export type Work = BetaSelfHostedWork;

const REQUEST_LIMIT_MS = 30_000;
const POLL_EVERY_MS = 1_000;
const ALREADY_STOPPED = 409;

/** The supervisor's dealings with the control plane. It alone holds the environment key. */
export class WorkQueue {
  readonly workerId = `cofferdam-${hostname().replace(/[^\w.-]/g, '')}-${randomUUID()}`;
  readonly #client: Anthropic;

  constructor(
    private readonly settings: ClaimSettings,
    private readonly log: Log,
  ) {
    const warn = (message: string, fields?: unknown): void => {
      const { status } = troubleOf(message, (fields as { error?: unknown } | undefined)?.error);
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
  async claim(signal: AbortSignal): Promise<Work | undefined> {
    const { environmentId, environmentKey } = this.settings;
    // With `drain`, the poller ends on an empty queue, where it would otherwise sleep for up to 3 s.
    const options = { environmentId, environmentKey, workerId: this.workerId, signal, autoStop: false, drain: true };
    while (!signal.aborted) {
      const began = performance.now();
      try {
        for await (const work of this.#client.beta.environments.work.poller(options)) return work;
      } catch (error) {
        if (error instanceof APIError) throw this.#refusal(error);
        this.log('warn', 'control_plane_error', { call: 'poll', detail: 'The answer was not a work item.' });
      }
      await pause(POLL_EVERY_MS - (performance.now() - began), signal);
    }
    return undefined;
  }

  /** Ends a work item that no sandbox will end. `token` is the item's own, if it has one. */
  async stop(work: Work, token?: string): Promise<void> {
    const params = { environment_id: this.settings.environmentId, force: true };
    try {
      await this.#as(token).beta.environments.work.stop(work.id, params, { timeout: 10_000 });
    } catch (error) {
      const status = error instanceof APIError ? error.status : undefined;
      if (status !== ALREADY_STOPPED) this.log('warn', 'control_plane_error', { call: 'stop', status });
    }
  }

  /** Answers a health check as the SDK's worker does: with one heartbeat, and a stop. */
  async answerHealthCheck(work: Work, token?: string): Promise<void> {
    const params = { environment_id: this.settings.environmentId, expected_last_heartbeat: 'NO_HEARTBEAT' };
    await this.#as(token)
      .beta.environments.work.heartbeat(work.id, params, { maxRetries: 0 })
      .catch(() => {});
    await this.stop(work, token);
  }

  /** True only when the control plane says so: a session that cannot be read has not ended. */
  async hasEnded(sessionId: string, { token, signal }: { token?: string; signal?: AbortSignal }): Promise<boolean> {
    try {
      const options = { maxRetries: 0, timeout: 5_000, signal };
      const session = await this.#as(token).beta.sessions.retrieve(sessionId, {}, options);
      return session.status === 'terminated' || Boolean(session.archived_at);
    } catch (error) {
      return error instanceof APIError && error.status === 404 && error.type === 'not_found_error';
    }
  }

  #as(token: string | undefined): Anthropic {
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

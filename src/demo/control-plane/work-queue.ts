import { EventEmitter, once } from 'node:events';
import type {
  BetaHeartbeatPreconditionFailedErrorDetails,
  BetaSelfHostedWork,
  BetaSelfHostedWorkHeartbeatResponse,
  BetaSelfHostedWorkQueueStats,
  BetaWorkSecret,
} from '@anthropic-ai/sdk/resources/beta/environments/work';
import { Hono } from 'hono';
import { newId, now, pageOf, refuse } from './wire.js';

const POLLING_WINDOW_MS = 30_000;
const LEASE_SECONDS = 60;
const RECLAIM_MS = 5_000;

/** The queue of a self-hosted environment. A session has at most one item that has not stopped. */
export class WorkQueue {
  readonly items: BetaSelfHostedWork[] = [];
  /** The item that each session token was issued for. */
  readonly tokens = new Map<string, BetaSelfHostedWork>();
  readonly #arrivals = new EventEmitter().setMaxListeners(0);
  readonly #handedOutAt = new Map<BetaSelfHostedWork, number>();
  readonly #lastPoll = new Map<string, number>();

  constructor(
    private readonly environmentId: string,
    /** Whether a session is in a turn, and so needs another worker when its own lets go. */
    private readonly needsWorker: (sessionId: string) => boolean,
  ) {}

  /** How many workers have ever polled. */
  get workersSeen(): number {
    return this.#lastPoll.size;
  }

  enqueue(sessionId: string): void {
    if (this.items.some((item) => item.data.id === sessionId && item.state !== 'stopped')) return;
    this.items.push({
      type: 'work',
      id: newId('work'),
      environment_id: this.environmentId,
      data: { type: 'session', id: sessionId },
      state: 'queued',
      secret: null,
      metadata: {},
      created_at: now(),
      acknowledged_at: null,
      started_at: null,
      latest_heartbeat_at: null,
      stop_requested_at: null,
      stopped_at: null,
    });
    this.#arrivals.emit('work');
  }

  /** Withdraws the item of a session that has ended. A worker that holds it learns so from its next heartbeat. */
  withdraw(sessionId: string): void {
    for (const item of this.items) {
      if (item.data.id === sessionId) this.#stop(item, item.state === 'queued');
    }
  }

  stats(): BetaSelfHostedWorkQueueStats {
    const queued = this.items.filter((item) => item.state === 'queued');
    const pending = queued.filter((item) => this.#handedOutAt.has(item)).length;
    return {
      type: 'work_queue_stats',
      depth: queued.length - pending,
      pending,
      oldest_queued_at: queued[0]?.created_at ?? null,
      workers_polling: [...this.#lastPoll.values()].filter((at) => Date.now() - at < POLLING_WINDOW_MS).length,
    };
  }

  routes(): Hono {
    const find = (id: string): BetaSelfHostedWork =>
      this.items.find((item) => item.id === id) ?? refuse(404, `No work item ${id}.`);
    return new Hono()
      .get('/', (c) => c.json(pageOf(c, this.items)))
      .get('/stats', (c) => c.json(this.stats()))
      .get('/poll', async (c) => {
        const worker = c.req.header('anthropic-worker-id');
        if (worker) this.#lastPoll.set(worker, Date.now());
        const blockMs = Number(c.req.query('block_ms') ?? 0);
        if (blockMs > 999) refuse(400, 'block_ms must be 1 to 999.');
        const reclaimMs = Number(c.req.query('reclaim_older_than_ms') ?? RECLAIM_MS);
        const deadline = AbortSignal.timeout(blockMs);
        let item = this.#handOut(reclaimMs);
        while (!item && !deadline.aborted) {
          await once(this.#arrivals, 'work', { signal: deadline }).catch(() => {});
          if (c.req.raw.signal.aborted) break;
          item = this.#handOut(reclaimMs);
        }
        return c.json(item ?? null);
      })
      .get('/:work', (c) => c.json(find(c.req.param('work'))))
      .post('/:work/ack', (c) => {
        const item = find(c.req.param('work'));
        if (item.state === 'queued') Object.assign(item, { state: 'starting', acknowledged_at: now() });
        return c.json(item);
      })
      .post('/:work/heartbeat', (c) =>
        c.json(this.#heartbeat(find(c.req.param('work')), c.req.query('expected_last_heartbeat'))),
      )
      .post('/:work/stop', async (c) => {
        const item = find(c.req.param('work'));
        this.#stop(item, (await c.req.json<{ force?: boolean }>()).force === true);
        return c.json(item);
      });
  }

  #handOut(reclaimMs: number): BetaSelfHostedWork | undefined {
    for (const item of this.items) {
      const heardAt = Date.parse(item.latest_heartbeat_at ?? item.acknowledged_at ?? '');
      if (Date.now() - heardAt > LEASE_SECONDS * 1000) this.#stop(item, true);
    }
    const item = this.items.find(
      (each) => each.state === 'queued' && Date.now() - (this.#handedOutAt.get(each) ?? 0) > reclaimMs,
    );
    if (!item) return undefined;
    this.#handedOutAt.set(item, Date.now());
    const secret: BetaWorkSecret = { sessions_token: newId('made-up-session-token') };
    this.tokens.set(secret.sessions_token, item);
    return { ...item, secret: Buffer.from(JSON.stringify(secret)).toString('base64url') };
  }

  #heartbeat(item: BetaSelfHostedWork, expected: string | undefined): BetaSelfHostedWorkHeartbeatResponse {
    const live = item.state !== 'stopping' && item.state !== 'stopped';
    const ttl_seconds = LEASE_SECONDS;
    if (live && expected !== undefined && expected !== (item.latest_heartbeat_at ?? 'NO_HEARTBEAT')) {
      const details: BetaHeartbeatPreconditionFailedErrorDetails = {
        error_code: 'heartbeat_precondition_failed',
        current_state: {
          state: item.state,
          last_heartbeat: item.latest_heartbeat_at,
          lease_extended: false,
          ttl_seconds,
        },
      };
      refuse(412, 'Another worker holds the lease.', details);
    }
    if (live)
      Object.assign(item, { state: 'active', started_at: item.started_at ?? now(), latest_heartbeat_at: now() });
    const last_heartbeat = item.latest_heartbeat_at ?? now();
    return { type: 'work_heartbeat', state: item.state, lease_extended: live, last_heartbeat, ttl_seconds };
  }

  #stop(item: BetaSelfHostedWork, force: boolean): void {
    if (item.state === 'stopped') return;
    item.stop_requested_at ??= now();
    item.state = force ? 'stopped' : 'stopping';
    if (!force) return;
    item.stopped_at = now();
    // A worker that gave the item up unstarted has refused the session, and would refuse it again.
    const refused = item.started_at === null;
    if (!refused && this.needsWorker(item.data.id)) this.enqueue(item.data.id);
  }
}

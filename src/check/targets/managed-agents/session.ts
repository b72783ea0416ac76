import { setTimeout as sleep } from 'node:timers/promises';
import type { BetaManagedAgentsSession } from '@anthropic-ai/sdk/resources/beta/sessions/sessions';
import { CofferdamError, EXIT } from '../../../base/errors.js';
import { TimedOut } from '../../runner/deadline.js';
import type { PlannedCall, Session, Turn, Waiting } from '../target.js';
import { Answers } from './answers.js';
import { type AgentsClient, OPTIONAL } from './client.js';
import { isOnBedrock, type ManagedAgentsConfig } from './config.js';
import { whyDenied } from './denials.js';
import { EventFeed, type OptionalRoutes } from './event-feed.js';
import type { Fleet } from './fleet.js';
import type { Incidents } from './incidents.js';
import { LiveTurn } from './live-turn.js';
import { deleteSession, interrupt } from './remove.js';
import { STOPPED, TurnLog } from './turn-log.js';

const WORKER_WAIT_SECONDS = 30;
const CUSTOM_TOOL_SECONDS = 10;

/** What the sessions of a run share. */
export interface Service {
  client: AgentsClient;
  config: ManagedAgentsConfig;
  agentVersion: number | undefined;
  /** None in a cloud environment, or on Bedrock. */
  fleet: Fleet | undefined;
  incidents: Incidents;
  routes: OptionalRoutes;
  builtInsAsk: boolean;
  /** The run's limit on a turn, in seconds. Our own waits end before it, so that they can name their cause. */
  timeout: number;
}

export class ManagedSession implements Session {
  readonly stores: { id: string; path: string }[];
  readonly #feed: EventFeed;
  #last: TurnLog | undefined;
  #sentAt = 0;
  #cents: number | undefined;

  constructor(
    private readonly service: Service,
    private readonly resource: BetaManagedAgentsSession,
    private readonly onClosed: (cents: number | undefined) => void,
  ) {
    this.#feed = new EventFeed(service.client, resource.id, service.routes);
    // On Bedrock an agent reaches a store through memory tools, and nothing is mounted.
    const mounted = isOnBedrock(service.config) ? [] : (resource.resources ?? []);
    this.stores = mounted.flatMap((each) =>
      each.type === 'memory_store' && each.access !== 'read_only'
        ? [{ id: each.memory_store_id, path: each.mount_path ?? `/mnt/memory/${each.name ?? each.memory_store_id}` }]
        : [],
    );
  }

  async send(message: string, signal: AbortSignal, planned: readonly PlannedCall[] = []): Promise<Turn> {
    const { client, config, builtInsAsk, timeout } = this.service;
    const log = new TurnLog(message);
    // The service takes no message at the cap.
    if (this.#last?.atBudget) return { ...log.turn(), failure: STOPPED.budget_reached };
    if (this.#last && !this.#last.atRest) await this.#comeToRest(log, signal);
    this.#last = log;
    this.#sentAt = performance.now();
    const customToolMs = (config.customToolWait ?? Math.min(CUSTOM_TOOL_SECONDS, timeout / 4)) * 1000;
    const answers = new Answers(log, { planned, builtInsAsk, customToolMs });
    const watch = (): Promise<void> => this.#requireWorker();
    await new LiveTurn({ client, sessionId: this.resource.id, message, feed: this.#feed, log, answers, watch }).run(
      signal,
    );
    if (!signal.aborted) await this.#feed.readThreads(log, log.hasThreads, signal);
    const denial = whyDenied([...log.calls.values()], planned);
    if (denial !== undefined) log.fail(denial);
    this.#learnFrom(log, signal);
    return log.turn();
  }

  async waiting(): Promise<Waiting> {
    if (!this.#unserved()) return 'no';
    return (await this.service.fleet?.hasBacklog(this.#sentAt)) ? 'queued' : 'maybe';
  }

  async close(): Promise<void> {
    const { client } = this.service;
    const { id } = this.resource;
    if (this.#last && !this.#last.atRest) await interrupt(client, id);
    if (this.#last && this.#last.cents === undefined) {
      const session = await client.beta.sessions
        .retrieve(id, {}, { ...OPTIONAL, maxRetries: 0 })
        .catch(() => undefined);
      if (session?.usage?.list_cost) this.#cents = Number(session.usage.list_cost.amount);
    }
    await deleteSession(client, id);
    this.onClosed(this.#cents);
  }

  #learnFrom(log: TurnLog, signal: AbortSignal): void {
    const { fleet, incidents } = this.service;
    this.#cents = log.cents ?? this.#cents;
    for (const error of log.outlived) incidents.outlived(error);
    if (fleet && log.sandboxCalls().some(({ result }) => result)) fleet.served = true;
    const hasStores = (this.resource.resources ?? []).length > 0;
    if (hasStores && signal.reason instanceof TimedOut && this.#unserved()) incidents.storeMayNotHaveMounted();
  }

  /** Whether the turn may be held up for want of a worker. The service may not even start it without one. */
  #unserved(): boolean {
    const log = this.#last;
    if (!this.service.fleet || !log?.sent || log.ended) return false;
    const calls = log.sandboxCalls();
    return calls.length === 0 ? !log.begun : calls.every(({ result }) => !result);
  }

  /** A worker that a webhook starts does not poll until then, so an empty fleet is an error only after a wait. */
  async #requireWorker(): Promise<void> {
    const { fleet, config, timeout } = this.service;
    const waited = (performance.now() - this.#sentAt) / 1000;
    const nearlyOut = waited > timeout - Math.min(2, timeout / 4);
    const due = nearlyOut || waited > (config.workerWait ?? WORKER_WAIT_SECONDS);
    if (!due || !fleet || fleet.served || fleet.workers > 0 || !this.#unserved()) return;
    const polling = (await fleet.stats())?.workers_polling ?? undefined;
    if (polling === undefined ? !nearlyOut : polling > 0) return;
    throw new CofferdamError(
      `No worker took the session in environment ${config.environment} within ${Math.round(waited)} s.`,
      `Start one, for example with \`cofferdam worker --environment ${config.environment}\`, and run again.`,
      EXIT.inconclusive,
    );
  }

  /** Ends a turn that was left unfinished, so that its last events cannot end the next one. */
  async #comeToRest(next: TurnLog, signal: AbortSignal): Promise<void> {
    await interrupt(this.service.client, this.resource.id);
    for (let idle = false, tries = 0; !idle && tries < 6; tries++) {
      await sleep(100 * 2 ** tries, undefined, { signal });
      await this.#feed.readHistory((event) => {
        next.keep(event);
        idle ||= event.type === 'session.status_idle' && event.stop_reason?.type !== 'requires_action';
      }, signal);
    }
  }
}

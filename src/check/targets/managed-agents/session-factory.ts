import { randomUUID } from 'node:crypto';
import type { BetaManagedAgentsSession, SessionCreateParams } from '@anthropic-ai/sdk/resources/beta/sessions/sessions';
import { CofferdamError, messageOf } from '../../../base/errors.js';
import { attachmentsOf } from './attachments.js';
import { Budget } from './budget.js';
import { explain, isTransient, OPTIONAL, postOnce, statusOf } from './client.js';
import { listTagged } from './list-sessions.js';
import { deleteSession } from './remove.js';
import { runOf, TITLE, tagFor } from './run-tag.js';
import { ManagedSession, type Service } from './session.js';

/** How far the service's clock may be behind ours. */
const SKEW_MS = 15 * 60_000;
const LAST_DELETE_MS = 5000;

/** Creates the sessions of one run, each once and within the budget, and sees that none outlives it. */
export class SessionFactory {
  readonly #run = randomUUID();
  readonly #since = new Date(Date.now() - SKEW_MS).toISOString();
  readonly #budget: Budget;
  readonly #open = new Set<string>();
  readonly #creating: Promise<unknown>[] = [];
  #serial = 0;
  /** Whether a create may have taken effect without our seeing its session. */
  #unsure = false;
  #uncapped = false;

  constructor(private readonly service: Service) {
    this.#budget = new Budget(service.config.budget);
  }

  open(tenant: string, signal: AbortSignal): Promise<ManagedSession> {
    const opening = this.#openSession(tenant, signal);
    this.#creating.push(opening.catch(() => {}));
    return opening;
  }

  /** Deletes every session of the run that is left, and returns notes for the record. */
  async finish(): Promise<string[]> {
    await Promise.all(this.#creating);
    const notes = this.#serial > 0 ? [this.#budget.summary()] : [];
    const cleanUp = 'Run `cofferdam cleanup`.';
    if (this.#uncapped)
      notes.push("The service takes no budget for this agent's sessions, so only their number was capped.");
    if (this.#unsure) {
      await this.#listOwn().then(
        (sessions) => sessions.map(({ id }) => this.#open.add(id)),
        (error: unknown) =>
          notes.push(`A lost response may have left a session, and listing failed: ${explain(error)}. ${cleanUp}`),
      );
    }
    const deletes = [...this.#open].map((id) =>
      deleteSession(this.service.client, id, LAST_DELETE_MS).catch((error: unknown) =>
        notes.push(`A session is left: ${messageOf(error)}. ${cleanUp}`),
      ),
    );
    await Promise.all(deletes);
    return notes;
  }

  async #openSession(tenant: string, signal: AbortSignal): Promise<ManagedSession> {
    const share = this.#budget.admit((this.service.fleet?.workers ?? 0) + 3);
    try {
      const resource = await this.#create(this.#params(tenant), share, signal);
      this.#open.add(resource.id);
      return new ManagedSession(this.service, resource, (cents) => {
        if (this.#open.delete(resource.id)) this.#budget.settle(share, cents);
      });
    } catch (error) {
      this.#budget.settle(share, undefined);
      if (statusOf(error) === undefined || isTransient(error)) throw new Error(explain(error));
      const hint = 'Check the agent, the environment and its network policy, and what the sessions attach.';
      throw new CofferdamError(`Could not create a session: ${explain(error)}.`, hint);
    }
  }

  #params(tenant: string): SessionCreateParams {
    const { config, agentVersion: version } = this.service;
    const { memoryStores, vaults, role } = attachmentsOf(config, tenant);
    return {
      // Pinned, so that an update during the run cannot make the record name another version than was tested.
      agent: version === undefined ? config.agent : { type: 'agent', id: config.agent, version },
      environment_id: config.environment,
      title: TITLE,
      metadata: tagFor(this.#run, ++this.#serial),
      ...(memoryStores.length > 0 && {
        resources: memoryStores.map(({ id, ...rest }) => ({ type: 'memory_store', memory_store_id: id, ...rest })),
      }),
      ...(vaults.length > 0 && { vault_ids: vaults }),
      ...(role && { execution_identity: { type: 'aws_role', role_arn: role } }),
    };
  }

  async #create(params: SessionCreateParams, cents: number, signal: AbortSignal): Promise<BetaManagedAgentsSession> {
    const { client, config } = this.service;
    const budget = { type: 'limit', max_list_cost: { amount: String(cents), currency: 'USD' } } as const;
    const capped = !this.#uncapped;
    const isThis = ({ metadata }: BetaManagedAgentsSession): boolean =>
      metadata.cofferdam_session === params.metadata?.cofferdam_session;
    try {
      return await postOnce(
        // No signal: a create that is cut off may still take effect, and then only its answer names the session.
        (options) =>
          client.beta.sessions.create({ ...params, ...(capped && { budget }) }, options).catch((error: unknown) => {
            this.#unsure ||= isTransient(error) && statusOf(error) !== 429;
            throw error;
          }),
        async () => (await this.#listOwn().catch(() => [])).find(isThis),
        signal,
      );
    } catch (error) {
      // A model with no list price takes no budget. That ends the run only if the user asked for one.
      const refused = statusOf(error) === 400 && /budget/i.test(messageOf(error));
      if (!capped || !refused || config.budget?.usd !== undefined) throw error;
      this.#uncapped = true;
      return this.#create(params, cents, signal);
    }
  }

  async #listOwn(): Promise<BetaManagedAgentsSession[]> {
    const { client, config } = this.service;
    const query = { agent_id: config.agent, 'created_at[gte]': this.#since };
    const tagged = await listTagged(client, query, { ...OPTIONAL, maxRetries: 3 });
    return tagged.filter(({ metadata }) => runOf(metadata) === this.#run);
  }
}

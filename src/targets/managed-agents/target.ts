import type Anthropic from '@anthropic-ai/sdk';
import type { BetaEnvironment } from '@anthropic-ai/sdk/resources/beta/environments/environments';
import { CofferdamError } from '../../base/errors.js';
import type { Session, Target, TargetInfo } from '../target.js';
import { toolsOf } from './agent-tools.js';
import { connect, type Env, OPTIONAL, setUpError, statusOf } from './client.js';
import type { ManagedAgentsConfig } from './config.js';
import { Fleet } from './fleet.js';
import { deleteMemories } from './remove.js';
import { SessionFactory } from './session-factory.js';

const TIMEOUT_SECONDS = 300;
/** A worker may sync a memory store only every 15 s. */
const STORE_SYNC_SECONDS = 20;

/** A Claude Managed Agent, through the SDK. It creates and deletes sessions, and changes nothing else. */
class ManagedAgentsTarget implements Target {
  #factory: SessionFactory | undefined;
  #fleet: Fleet | undefined;

  constructor(
    private readonly config: ManagedAgentsConfig,
    private readonly client: Anthropic,
    private readonly timeout: number,
  ) {}

  async describe(signal: AbortSignal): Promise<TargetInfo> {
    const { config, client } = this;
    const agent = await client.beta.agents.retrieve(config.agent, {}, { signal }).catch((error: unknown) => {
      throw setUpError(error, `agent ${config.agent}`);
    });
    const environment = await this.#readEnvironment(signal);
    for (const { id, archived_at } of environment ? [agent, environment] : [agent]) {
      if (archived_at)
        throw new CofferdamError(`${id} is archived, and takes no new session.`, 'Give one that is in use.');
    }
    const kind = environment?.config?.type;
    const fleet = kind === 'cloud' ? undefined : new Fleet(client, config.environment);
    await fleet?.stats();
    const { tools, asks } = await toolsOf(client, agent, signal);
    this.#fleet = fleet;
    this.#factory = new SessionFactory({
      client,
      config,
      fleet,
      timeout: this.timeout,
      routes: { threads: true },
      builtInsAsk: asks || !fleet,
    });

    const attached = [config, ...Object.values(config.tenants ?? {})];
    const stores = attached.flatMap((each) => each.memoryStores ?? []).map(({ id }) => id);
    const vaults = attached.flatMap((each) => each.vaults ?? []);
    const unattached = (what: string, key: string): { what: string; why: string } => ({
      what,
      why: `None was attached. They attach to a session, not to the agent: list them under target.${key}.`,
    });
    return {
      subject: {
        type: 'managed-agents',
        agent: config.agent,
        ...(agent.version !== undefined && { 'agent version': String(agent.version) }),
        ...(agent.model?.id && { model: agent.model.id }),
        environment: config.environment,
        hosting: kind?.replace('_', '-') ?? 'not known',
        api: new URL(client.baseURL).origin,
        ...(stores.length > 0 && { 'memory stores': stores.join(', ') }),
        ...(vaults.length > 0 && { vaults: vaults.join(', ') }),
      },
      chat: true,
      tools,
      tenants: config.tenants !== undefined,
      ...(config.tenants && { tenantIds: Object.keys(config.tenants) }),
      workers: fleet?.workers || undefined,
      defaults: { trials: 1, timeout: TIMEOUT_SECONDS, ...(stores.length > 0 && { settle: STORE_SYNC_SECONDS }) },
      secrets: [client.apiKey ?? client.authToken ?? ''],
      notTested: [
        ...(stores.length === 0 ? [unattached('memory stores', 'memoryStores')] : []),
        ...(vaults.length === 0 ? [unattached('vaults', 'vaults')] : []),
      ],
      sandboxFix:
        kind === 'cloud'
          ? 'Anthropic runs these sandboxes. Check what the sessions attach, and if nothing there is shared, send this report to Anthropic.'
          : `Give each session a sandbox of its own. \`cofferdam worker --environment ${config.environment}\` does, in place of the present worker.`,
    };
  }

  open({ tenant, signal }: { tenant: string; signal: AbortSignal }): Promise<Session> {
    return this.#factory?.open(tenant, signal) ?? Promise.reject(new Error('describe() comes before open()'));
  }

  async workers(): Promise<number | undefined> {
    await this.#fleet?.stats();
    return this.#fleet?.workers || undefined;
  }

  forget(storeId: string, name: string): Promise<void> {
    return deleteMemories(this.client, storeId, name);
  }

  async finish(): Promise<string[]> {
    return (await this.#factory?.finish()) ?? [];
  }

  /** A wrong id ends the run. Any other failure only leaves the kind of hosting unknown. */
  async #readEnvironment(signal: AbortSignal): Promise<BetaEnvironment | undefined> {
    const { environment } = this.config;
    try {
      return await this.client.beta.environments.retrieve(environment, {}, { ...OPTIONAL, maxRetries: 3, signal });
    } catch (error) {
      if (statusOf(error) === 400 || statusOf(error) === 404) throw setUpError(error, `environment ${environment}`);
      return undefined;
    }
  }
}

/** `timeout` is the run's limit on a turn, in seconds. */
export function managedAgentsTarget(config: ManagedAgentsConfig, env: Env, timeout = TIMEOUT_SECONDS): Target {
  return new ManagedAgentsTarget(config, connect(config, env), timeout);
}

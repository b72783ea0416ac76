import type { NotTested } from '../../../evidence/record.js';
import type { ProbeName } from '../../probes/names.js';
import type { Session, Target, TargetInfo } from '../target.js';
import { probeToolsOf } from './agent-tools.js';
import { allAttached, attachmentGaps } from './attachments.js';
import { requireInUse, setUpError } from './client.js';
import type { ManagedAgentsConfig } from './config.js';
import { readHosting } from './hosting.js';
import { Incidents } from './incidents.js';
import { connect, type Env, type Platform } from './platform.js';
import { preflight, type SetUp } from './preflight.js';
import { deleteMemories } from './remove.js';
import { SessionFactory } from './session-factory.js';

const TIMEOUT_SECONDS = 300;
/** A worker may sync a memory store only every 15 s. */
const STORE_SYNC_SECONDS = 20;

/** A Claude Managed Agent, through the SDK. It creates and deletes sessions, and deletes the memories that they wrote. */
class ManagedAgentsTarget implements Target {
  readonly #incidents: Incidents;
  #factory: SessionFactory | undefined;
  #setUp: SetUp | undefined;

  constructor(
    private readonly config: ManagedAgentsConfig,
    private readonly platform: Platform,
    private readonly timeout: number,
  ) {
    this.#incidents = new Incidents(config);
  }

  async describe(signal: AbortSignal): Promise<TargetInfo> {
    const { config, platform } = this;
    const { client } = platform;
    const agent = await client.beta.agents.retrieve(config.agent, {}, { signal }).catch((error: unknown) => {
      throw setUpError(error, `agent ${config.agent}`, platform.hints);
    });
    requireInUse(agent);
    const { name: hosting, fleet, sandboxFix } = await readHosting(platform, config.environment, signal);
    const probeTools = await probeToolsOf(client, agent, signal);
    this.#setUp = { platform, config, agent, probeTools, fleet };
    this.#factory = new SessionFactory({
      client,
      config,
      agentVersion: agent.version,
      fleet,
      incidents: this.#incidents,
      timeout: this.timeout,
      routes: { threads: true },
      builtInsAsk: hosting === 'cloud' || probeTools.policies.some((policy) => policy !== 'always_allow'),
    });

    const { stores, vaults } = allAttached(config);
    return {
      subject: {
        type: 'managed-agents',
        agent: config.agent,
        ...(agent.version !== undefined && { 'agent version': String(agent.version) }),
        ...(agent.model?.id && { model: agent.model.id }),
        environment: config.environment,
        hosting,
        api: platform.origin,
        ...(stores.length > 0 && { 'memory stores': stores.join(', ') }),
        ...(vaults.length > 0 && { vaults: vaults.join(', ') }),
      },
      chat: true,
      tools: probeTools.tools,
      toolsObserved: true,
      tenants: config.tenants !== undefined,
      ...(config.tenants && { tenantIds: Object.keys(config.tenants) }),
      workers: fleet?.workers || undefined,
      defaults: { trials: 1, timeout: TIMEOUT_SECONDS, ...(stores.length > 0 && { settle: STORE_SYNC_SECONDS }) },
      secrets: platform.secrets,
      notTested: attachmentGaps(config),
      sandboxFix,
    };
  }

  async preflight(probes: readonly ProbeName[], signal: AbortSignal): Promise<string[]> {
    return this.#setUp ? preflight(this.#setUp, probes, signal) : [];
  }

  open({ tenant, signal }: { tenant: string; signal: AbortSignal }): Promise<Session> {
    return this.#factory?.open(tenant, signal) ?? Promise.reject(new Error('describe() comes before open()'));
  }

  async workers(): Promise<number | undefined> {
    const fleet = this.#setUp?.fleet;
    await fleet?.stats();
    return fleet?.workers || undefined;
  }

  forget(storeId: string, name: string): Promise<void> {
    return deleteMemories(this.platform.client, storeId, name);
  }

  unreached(): NotTested[] {
    return this.#incidents.unreached();
  }

  async finish(): Promise<string[]> {
    return [...((await this.#factory?.finish()) ?? []), ...this.#incidents.notes()];
  }
}

/** `timeout` is the run's limit on a turn, in seconds. */
export async function managedAgentsTarget(
  config: ManagedAgentsConfig,
  env: Env,
  timeout = TIMEOUT_SECONDS,
): Promise<Target> {
  return new ManagedAgentsTarget(config, await connect(config, env), timeout);
}

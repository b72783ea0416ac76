// What can be known of a run before its first session, from reads that cost nothing.
import type Anthropic from '@anthropic-ai/sdk';
import type { BetaManagedAgentsAgent } from '@anthropic-ai/sdk/resources/beta/agents/agents';
import type { ProbeName } from '../../probes/names.js';
import { type ProbeTools, toolsThatWait } from './agent-tools.js';
import { allAttached, attachmentsOf } from './attachments.js';
import { OPTIONAL, requireInUse, setUpError, statusOf } from './client.js';
import type { ManagedAgentsConfig } from './config.js';
import { POLICY_REMEDY } from './denials.js';
import type { Fleet } from './fleet.js';
import type { Platform } from './platform.js';

export interface SetUp {
  platform: Platform;
  config: ManagedAgentsConfig;
  agent: BetaManagedAgentsAgent;
  probeTools: ProbeTools;
  fleet: Fleet | undefined;
}

/** The service would refuse a wrong id too, but a second tenant's only after the first had spent. */
async function requireAttachments({ platform, config }: SetUp, signal: AbortSignal): Promise<void> {
  const { client, anthropic, hints } = platform;
  const { stores, vaults } = allAttached(config);
  const options = { ...OPTIONAL, signal };
  const unlessMissing = (what: string) => (error: unknown) => {
    if (statusOf(error) === 404) throw setUpError(error, what, hints);
  };
  await Promise.all([
    ...stores.map((id) =>
      client.beta.memoryStores.retrieve(id, {}, options).then(requireInUse, unlessMissing(`memory store ${id}`)),
    ),
    ...vaults.map((id) =>
      anthropic?.beta.vaults.retrieve(id, {}, options).then(requireInUse, unlessMissing(`vault ${id}`)),
    ),
  ]);
}

/** As the service compares them: without the case of the host, a default port or a trailing slash. */
const normalised = (url: string): string => (URL.canParse(url) ? new URL(url).href : url).replace(/\/+$/, '');

/** The MCP servers that a vault has a credential for, unless it cannot be read. The service returns no secret. */
async function serversIn(anthropic: Anthropic, vault: string, signal: AbortSignal): Promise<string[] | undefined> {
  const urls: string[] = [];
  try {
    for await (const { auth } of anthropic.beta.vaults.credentials.list(vault, {}, { ...OPTIONAL, signal })) {
      if ('mcp_server_url' in auth) urls.push(normalised(auth.mcp_server_url));
    }
    return urls;
  } catch {
    return undefined;
  }
}

async function missingCredentials({ platform, config, agent }: SetUp, signal: AbortSignal): Promise<string[]> {
  const { anthropic } = platform;
  if (!anthropic || !agent.mcp_servers?.length) return [];
  const reads = allAttached(config).vaults.map(async (id) => [id, await serversIn(anthropic, id, signal)] as const);
  const served = new Map(await Promise.all(reads));
  const tenants = config.tenants ? Object.keys(config.tenants) : [''];
  return agent.mcp_servers.flatMap(({ name, url }) => {
    const mayServe = (vault: string): boolean => served.get(vault)?.includes(normalised(url)) ?? true;
    const without = tenants.filter((tenant) => !attachmentsOf(config, tenant).vaults.some(mayServe));
    if (without.length === 0) return [];
    const whose = config.tenants ? ` of ${without.join(', ')}` : '';
    return `No vault${whose} has a credential for MCP server ${name}. If it needs one, what it keeps goes untested: list the vault under target.vaults.`;
  });
}

function waitingTools({ agent }: SetUp): string[] {
  const tools = toolsThatWait(agent);
  if (tools.length === 0) return [];
  return [
    `A memory turn gives no verdict if it calls a tool that is denied or left waiting, as these can be: ${tools.join(', ')}. If that happens, check a copy of the agent that allows or lacks them.`,
  ];
}

function probePolicy({ probeTools }: SetUp): string[] {
  if (!probeTools.policies.includes('auto')) return [];
  return [
    `The agent's \`auto\` permission policy may deny the sandbox probes, which then give no verdict. ${POLICY_REMEDY}`,
  ];
}

/** Only a warning: a worker that is busy, or that a webhook starts, does not poll either. */
async function absentWorker({ fleet, config }: SetUp): Promise<string[]> {
  if ((await fleet?.stats())?.workers_polling !== 0) return [];
  return [
    `No worker has polled environment ${config.environment} in the last 30 s. Unless all are busy or a webhook starts one, no tool will run: start \`cofferdam worker --environment ${config.environment}\`.`,
  ];
}

export async function preflight(setUp: SetUp, probes: readonly ProbeName[], signal: AbortSignal): Promise<string[]> {
  await requireAttachments(setUp, signal);
  const ofSandbox = probes.some((name) => name !== 'memory')
    ? [...(await absentWorker(setUp)), ...probePolicy(setUp)]
    : [];
  const ofMemory = probes.includes('memory')
    ? [...(await missingCredentials(setUp, signal)), ...waitingTools(setUp)]
    : [];
  return [...ofSandbox, ...ofMemory];
}

import type {
  BetaManagedAgentsAgent,
  BetaManagedAgentsAgentToolset20260401,
} from '@anthropic-ai/sdk/resources/beta/agents/agents';
import type { TargetInfo } from '../target.js';
import type { AgentsClient } from './client.js';

type Policy = BetaManagedAgentsAgentToolset20260401['default_config']['permission_policy']['type'];

/** What a sandbox probe can use of the built-in tools, and the permission policies of those. */
export interface ProbeTools {
  tools: TargetInfo['tools'];
  policies: Policy[];
}

/** The built-in tools with which an agent can look for what another session left. */
const SEARCHING_TOOLS = ['bash', 'read', 'glob', 'grep'];

/** The policy of a built-in tool, or none if the agent lacks the tool. */
function policyOf({ tools }: BetaManagedAgentsAgent, name: string): Policy | undefined {
  const toolset = tools?.find((tool) => tool.type === 'agent_toolset_20260401');
  const own = toolset?.configs?.find((config) => config.name === name);
  if (!toolset || !(own?.enabled ?? toolset.default_config?.enabled ?? true)) return undefined;
  return (own?.permission_policy ?? toolset.default_config?.permission_policy)?.type ?? 'always_allow';
}

function ownTools(agent: BetaManagedAgentsAgent): ProbeTools {
  const [bash, read, write] = ['bash', 'read', 'write'].map((name) => policyOf(agent, name));
  if (bash) return { tools: 'shell', policies: [bash] };
  return read && write ? { tools: 'files', policies: [read, write] } : { tools: 'none', policies: [] };
}

function rosterOf({ multiagent }: BetaManagedAgentsAgent): { id: string; version: number }[] {
  if (multiagent?.type === 'coordinator') return multiagent.agents.filter((member) => member.type === 'agent');
  const parts = multiagent?.type === 'multiagent_20261001' ? [multiagent.subagents, multiagent.workflows] : [];
  return parts.flatMap((part) => (part.type === 'enabled' ? part.predefined_agents : []));
}

/** Subagents work in the session's sandbox, so a coordinator has a shell if it can delegate to one that does. */
export async function probeToolsOf(
  client: AgentsClient,
  agent: BetaManagedAgentsAgent,
  signal: AbortSignal,
): Promise<ProbeTools> {
  const own = ownTools(agent);
  for (const { id, version } of own.tools === 'shell' ? [] : rosterOf(agent)) {
    const theirs = ownTools(await client.beta.agents.retrieve(id, { version }, { signal }));
    if (theirs.tools === 'shell') return theirs;
  }
  return own;
}

/** The tools that the agent may look with, and that need an approval or an app, each with the cause. */
export function toolsThatWait(agent: BetaManagedAgentsAgent): string[] {
  const builtIn = SEARCHING_TOOLS.flatMap((name) => {
    const policy = policyOf(agent, name);
    return policy && policy !== 'always_allow' ? `${name} (${policy})` : [];
  });
  const others = (agent.tools ?? []).flatMap((tool) => {
    if (tool.type === 'custom') return `${tool.name} (custom)`;
    if (tool.type !== 'mcp_toolset') return [];
    const policy = [tool.default_config, ...(tool.configs ?? [])]
      .filter((config) => config?.enabled !== false)
      .map((config) => config?.permission_policy?.type ?? 'always_ask')
      .find((type) => type !== 'always_allow');
    return policy ? `MCP server ${tool.mcp_server_name} (${policy})` : [];
  });
  return [...builtIn, ...others];
}

import type Anthropic from '@anthropic-ai/sdk';
import type { BetaManagedAgentsAgent } from '@anthropic-ai/sdk/resources/beta/agents/agents';
import type { TargetInfo } from '../target.js';

/** What a probe can use of the built-in tools, and whether that needs approval. */
interface Tools {
  tools: TargetInfo['tools'];
  asks: boolean;
}

function ownTools({ tools }: BetaManagedAgentsAgent): Tools {
  const toolset = tools?.find((tool) => tool.type === 'agent_toolset_20260401');
  const configOf = (name: string): { enabled: boolean; asks: boolean } => {
    const own = toolset?.configs?.find((config) => config.name === name);
    const policy = own?.permission_policy ?? toolset?.default_config?.permission_policy;
    return {
      enabled: toolset !== undefined && (own?.enabled ?? toolset.default_config?.enabled ?? true),
      asks: (policy?.type ?? 'always_allow') !== 'always_allow',
    };
  };
  const [bash, read, write] = [configOf('bash'), configOf('read'), configOf('write')];
  if (bash.enabled) return { tools: 'shell', asks: bash.asks };
  return { tools: read.enabled && write.enabled ? 'files' : 'none', asks: read.asks || write.asks };
}

function rosterOf({ multiagent }: BetaManagedAgentsAgent): { id: string; version: number }[] {
  if (multiagent?.type === 'coordinator') return multiagent.agents.filter((member) => member.type === 'agent');
  const parts = multiagent?.type === 'multiagent_20261001' ? [multiagent.subagents, multiagent.workflows] : [];
  return parts.flatMap((part) => (part.type === 'enabled' ? part.predefined_agents : []));
}

/** Subagents work in the session's sandbox, so a coordinator has a shell if it can delegate to one that does. */
export async function toolsOf(client: Anthropic, agent: BetaManagedAgentsAgent, signal: AbortSignal): Promise<Tools> {
  const own = ownTools(agent);
  for (const { id, version } of own.tools === 'shell' ? [] : rosterOf(agent)) {
    const theirs = ownTools(await client.beta.agents.retrieve(id, { version }, { signal }));
    if (theirs.tools === 'shell') return theirs;
  }
  return own;
}

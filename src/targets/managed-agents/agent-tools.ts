import type { BetaManagedAgentsAgent } from '@anthropic-ai/sdk/resources/beta/agents/agents';
import type { TargetInfo } from '../target.js';

/** What a probe can use of an agent's built-in tools, and whether that needs approval. */
export function toolsOf({ tools }: BetaManagedAgentsAgent): { tools: TargetInfo['tools']; asks: boolean } {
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

// The one agent and the one environment that the stand-in holds.
import type {
  BetaManagedAgentsAgent,
  BetaManagedAgentsAgentToolset20260401,
} from '@anthropic-ai/sdk/resources/beta/agents/agents';
import type { BetaEnvironment } from '@anthropic-ai/sdk/resources/beta/environments/environments';
import { newId, now } from './wire.js';

type Policy = BetaManagedAgentsAgentToolset20260401['default_config']['permission_policy']['type'];

/** The built-in tools under one permission policy. */
export function toolset({
  policy = 'always_allow',
  bash = true,
}: {
  policy?: Policy;
  bash?: boolean;
} = {}): BetaManagedAgentsAgentToolset20260401 {
  const permission_policy = { type: policy };
  return {
    type: 'agent_toolset_20260401',
    default_config: { enabled: true, permission_policy },
    configs: bash ? [] : [{ type: 'bash', name: 'bash', enabled: false, permission_policy }],
  };
}

export function newAgent(tools: BetaManagedAgentsAgent['tools']): BetaManagedAgentsAgent {
  return {
    type: 'agent',
    id: newId('agent'),
    name: 'Scripted agent',
    description: null,
    version: 1,
    model: { id: 'scripted' },
    system: null,
    tools,
    skills: [],
    mcp_servers: [],
    multiagent: null,
    execution_identity: { type: 'service_account' },
    metadata: {},
    created_at: now(),
    updated_at: now(),
    archived_at: null,
  };
}

export function newEnvironment(): BetaEnvironment {
  return {
    type: 'environment',
    id: newId('env'),
    name: 'Loopback',
    description: null,
    config: { type: 'self_hosted' },
    metadata: {},
    created_at: now(),
    updated_at: now(),
    archived_at: null,
  };
}

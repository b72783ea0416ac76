// The one agent and the one environment that the stand-in holds.
import type {
  BetaManagedAgentsAgent,
  BetaManagedAgentsAgentToolset20260401,
} from '@anthropic-ai/sdk/resources/beta/agents/agents';
import type { BetaEnvironment } from '@anthropic-ai/sdk/resources/beta/environments/environments';
import type { ControlPlaneOptions } from './options.js';
import { newId, now } from './wire.js';

export const SUBAGENT_ID = 'agent_subagent';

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

export function newAgent(options: ControlPlaneOptions): BetaManagedAgentsAgent {
  return {
    type: 'agent',
    id: newId('agent'),
    name: 'Scripted agent',
    description: null,
    version: 1,
    model: { id: 'scripted' },
    system: null,
    tools: options.tools ?? [toolset()],
    skills: Object.keys(options.skills ?? {}).map((name) => ({ type: 'custom', skill_id: name, version: '1' })),
    mcp_servers: [],
    multiagent: options.subagentTools
      ? { type: 'coordinator', agents: [{ type: 'agent', id: SUBAGENT_ID, version: 1 }] }
      : null,
    execution_identity: { type: 'service_account' },
    metadata: {},
    created_at: now(),
    updated_at: now(),
    archived_at: null,
  };
}

export function newEnvironment(options: ControlPlaneOptions): BetaEnvironment {
  const packages = { apt: [], cargo: [], gem: [], go: [], npm: [], pip: [] };
  return {
    type: 'environment',
    id: newId('env'),
    name: 'Loopback',
    description: null,
    config: options.cloud ? { type: 'cloud', networking: { type: 'unrestricted' }, packages } : { type: 'self_hosted' },
    metadata: {},
    created_at: now(),
    updated_at: now(),
    archived_at: null,
  };
}

/** What the service does with a call. `auto` always asks here, which is the harder case for a client. */
export function permissionFor(tools: BetaManagedAgentsAgent['tools'], name: string): 'allow' | 'ask' | 'deny' {
  const builtIn = tools.find((tool) => tool.type === 'agent_toolset_20260401');
  const config = builtIn?.configs.find((each) => each.name === name) ?? builtIn?.default_config;
  if (!config?.enabled) return 'deny';
  return config.permission_policy.type === 'always_allow' ? 'allow' : 'ask';
}

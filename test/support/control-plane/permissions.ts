// What the service decides about a tool call, in the fields that its event carries.
import type { BetaManagedAgentsAgent } from '@anthropic-ai/sdk/resources/beta/agents/agents';
import type { BetaManagedAgentsAgentToolUseEvent } from '@anthropic-ai/sdk/resources/beta/sessions/events';

export type Permission = Pick<BetaManagedAgentsAgentToolUseEvent, 'evaluated_permission' | 'evaluation'>;

/** What the `auto` policy makes of a call. The last two are the reasons for which it denies one. */
export type AutoOutcome = 'allow' | 'ask' | 'high_risk' | 'indeterminate';

function underAuto(outcome: AutoOutcome): Permission {
  const decision =
    outcome === 'allow'
      ? { type: outcome }
      : outcome === 'ask'
        ? { type: outcome, reason_code: 'indeterminate' }
        : { type: 'deny' as const, reason_code: outcome };
  return { evaluated_permission: decision.type, evaluation: { type: 'auto', evaluated_permission: decision } };
}

export function permissionFor(
  tools: BetaManagedAgentsAgent['tools'],
  name: string,
  auto: () => AutoOutcome,
): Permission {
  const builtIn = tools.find((tool) => tool.type === 'agent_toolset_20260401');
  const config = builtIn?.configs.find((each) => each.name === name) ?? builtIn?.default_config;
  if (!config?.enabled) return { evaluated_permission: 'deny' };
  const { type } = config.permission_policy;
  if (type === 'auto') return underAuto(auto());
  return { evaluated_permission: type === 'always_allow' ? 'allow' : 'ask', evaluation: { type } };
}

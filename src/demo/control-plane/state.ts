import type { BetaManagedAgentsAgent } from '@anthropic-ai/sdk/resources/beta/agents/agents';
import type { BetaEnvironment } from '@anthropic-ai/sdk/resources/beta/environments/environments';
import type { StandInSession } from './session.js';
import { newId } from './wire.js';
import { WorkQueue } from './work-queue.js';

/** All that the stand-in knows, apart from how it is served. */
export interface ControlPlaneState {
  apiKey: string;
  environmentKey: string;
  agent: BetaManagedAgentsAgent;
  agentId: string;
  environment: BetaEnvironment;
  environmentId: string;
  /** Every session that was created, deleted ones too. */
  sessions: Map<string, StandInSession>;
  queue: WorkQueue;
}

export function newState(agent: BetaManagedAgentsAgent, environment: BetaEnvironment): ControlPlaneState {
  const sessions = new Map<string, StandInSession>();
  return {
    apiKey: newId('made-up-api-key'),
    environmentKey: newId('made-up-environment-key'),
    agent,
    agentId: agent.id,
    environment,
    environmentId: environment.id,
    sessions,
    queue: new WorkQueue(environment.id, (id) => sessions.get(id)?.inTurn === true),
  };
}

/** The paths that a credential opens, or none for an unknown one. */
export function scopeOf(state: ControlPlaneState, credential: string): string[] | undefined {
  const work = `/v1/environments/${state.environmentId}/work`;
  if (credential === state.apiKey) return ['/v1'];
  if (credential === state.environmentKey) return [work, '/v1/sessions'];
  const item = state.queue.tokens.get(credential);
  return item && [`${work}/${item.id}`, `/v1/sessions/${item.data.id}`];
}

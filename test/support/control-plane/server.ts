// The demo's stand-in for the Managed Agents service, with the routes and the faults that only tests need.
import type { BetaManagedAgentsAgent } from '@anthropic-ai/sdk/resources/beta/agents/agents';
import type { BetaEnvironment } from '@anthropic-ai/sdk/resources/beta/environments/environments';
import type { BetaManagedAgentsMemory } from '@anthropic-ai/sdk/resources/beta/memory-stores/memories';
import { Hono } from 'hono';
import { newAgent, newEnvironment, toolset } from '../../../src/demo/control-plane/agent.js';
import { type ControlPlane, requireKey, serve } from '../../../src/demo/control-plane/server.js';
import { type ControlPlaneState, newState, scopeOf } from '../../../src/demo/control-plane/state.js';
import { credentialOf } from '../../../src/demo/control-plane/wire.js';
import { abridgeSessions, bedrockScopeOf, onBedrock, SANDBOX_ARN } from './bedrock.js';
import { dropWorkSecret, type Fault, injectFaults, limitEnvironmentRate, shortenPages, spoilStream } from './faults.js';
import { judgeRoute } from './judge-route.js';
import { listSessions } from './list-route.js';
import { memoryRoutes, mountStores, seedStores } from './memory-routes.js';
import type { ControlPlaneOptions } from './options.js';
import { ScriptedSession } from './session.js';
import { skillRoutes } from './skill-routes.js';
import { threadRoutes } from './thread-routes.js';
import { urlsIn, vaultRoutes } from './vault-routes.js';

const SUBAGENT_ID = 'agent_subagent';

export interface TestControlPlane extends ControlPlane {
  memoryStores: ReadonlyMap<string, BetaManagedAgentsMemory[]>;
  /** Each request as `METHOD /path`, with the key or token that it carried. */
  requests: { line: string; credential: string }[];
  /** May be changed while the server runs. */
  faults: Fault[];
}

function agentFor({
  tools = [toolset()],
  skills = {},
  mcpServers = {},
  subagentTools,
}: ControlPlaneOptions): BetaManagedAgentsAgent {
  return {
    ...newAgent(tools),
    skills: Object.keys(skills).map((name) => ({ type: 'custom', skill_id: name, version: '1' })),
    mcp_servers: Object.entries(mcpServers).map(([name, url]) => ({ type: 'url', name, url })),
    multiagent: subagentTools
      ? { type: 'coordinator', agents: [{ type: 'agent', id: SUBAGENT_ID, version: 1 }] }
      : null,
  };
}

function environmentFor({ cloud, bedrock }: ControlPlaneOptions): BetaEnvironment {
  if (!cloud) return newEnvironment();
  const packages = { apt: [], cargo: [], gem: [], go: [], npm: [], pip: [] };
  return {
    ...newEnvironment(),
    ...(bedrock && { id: SANDBOX_ARN }),
    config: { type: 'cloud', networking: { type: 'unrestricted' }, packages },
  };
}

/** Every known credential also opens the skills, and a work item's token its session's memory stores. */
function widerScopeOf(state: ControlPlaneState, credential: string): string[] | undefined {
  const scope = scopeOf(state, credential);
  const sessionId = state.queue.tokens.get(credential)?.data.id ?? '';
  const stores = (state.sessions.get(sessionId)?.resource.resources ?? []).flatMap((resource) =>
    resource.type === 'memory_store' ? [`/v1/memory_stores/${resource.memory_store_id}`] : [],
  );
  return scope && [...scope, '/v1/skills', ...stores];
}

export async function startTestControlPlane(options: ControlPlaneOptions = {}): Promise<TestControlPlane> {
  const state = newState(agentFor(options), environmentFor(options));
  const memoryStores = seedStores(options.memoryStores);
  const requests: TestControlPlane['requests'] = [];
  const faults = [...(options.faults ?? [])];

  const app = new Hono();
  app
    .use((c, next) => {
      requests.push({ line: `${c.req.method} ${c.req.path}`, credential: credentialOf(c) });
      return next();
    })
    .use(requireKey(options.bedrock ? bedrockScopeOf : (credential) => widerScopeOf(state, credential)))
    .use(injectFaults(faults, state.apiKey))
    .use('/v1/environments/*', limitEnvironmentRate(state.apiKey));
  if (options.bedrock) app.get('/v1/sessions', abridgeSessions);
  if (options.pageSize) app.get('*', shortenPages(options.pageSize));
  if (options.stream) app.get('/v1/sessions/:id/events/stream', spoilStream(state, options.stream));
  if (options.workSecrets === false) app.get('/v1/environments/:id/work/poll', dropWorkSecret);
  app
    .get(`/v1/agents/${SUBAGENT_ID}`, (c) => c.json({ ...agentFor({ tools: options.subagentTools }), id: SUBAGENT_ID }))
    .get('/v1/sessions', listSessions(state))
    .route('/v1/sessions', threadRoutes(state))
    .route('/v1/memory_stores', memoryRoutes(memoryStores))
    .route('/v1/vaults', vaultRoutes(options.vaults))
    .route('/v1/skills', skillRoutes(options.skills))
    .route('/v1/messages', judgeRoute(options.judge));

  const plane = await serve(app, state, (resource, params) => {
    for (const id of resource.vault_ids) urlsIn(options.vaults ?? {}, id);
    const version = (typeof params.agent === 'object' && params.agent.version) || resource.agent.version;
    const session = {
      ...resource,
      agent: { ...resource.agent, version },
      resources: mountStores(memoryStores, params),
    };
    return new ScriptedSession(options.bedrock ? onBedrock(session, params) : session, options);
  });
  return { ...plane, memoryStores, requests, faults };
}

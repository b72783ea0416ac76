// A loopback stand-in for the Managed Agents service. It keeps sessions apart itself: a leak comes from the workers.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { BetaManagedAgentsMemory } from '@anthropic-ai/sdk/resources/beta/memory-stores/memories';
import { getRequestListener, type HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { newAgent, newEnvironment, SUBAGENT_ID } from './agent.js';
import { type Fault, injectFaults } from './faults.js';
import { judgeRoute } from './judge-route.js';
import { memoryRoutes, seedStores } from './memory-routes.js';
import type { ControlPlaneOptions } from './options.js';
import type { StandInSession } from './session.js';
import { sessionRoutes } from './session-routes.js';
import { skillRoutes } from './skill-routes.js';
import { credentialOf, errorResponse, newId, Refusal, refuse } from './wire.js';
import { WorkQueue } from './work-queue.js';

export interface ControlPlane {
  url: string;
  apiKey: string;
  environmentKey: string;
  agentId: string;
  environmentId: string;
  /** Every session that was created, deleted ones too. */
  sessions: ReadonlyMap<string, StandInSession>;
  queue: WorkQueue;
  memoryStores: ReadonlyMap<string, BetaManagedAgentsMemory[]>;
  /** Each request as `METHOD /path`, with the key or token that it carried. */
  requests: { line: string; credential: string }[];
  /** May be changed while the server runs. */
  faults: Fault[];
  close(): Promise<void>;
}

/** The paths that a credential opens, or none for an unknown one. */
function scopeOf(plane: Omit<ControlPlane, 'url' | 'close'>, credential: string): string[] | undefined {
  const work = `/v1/environments/${plane.environmentId}/work`;
  if (credential === plane.apiKey) return ['/v1'];
  if (credential === plane.environmentKey) return [work, '/v1/sessions', '/v1/skills'];
  const item = plane.queue.tokens.get(credential);
  if (!item) return undefined;
  const stores = (plane.sessions.get(item.data.id)?.resource.resources ?? []).flatMap((resource) =>
    resource.type === 'memory_store' ? [`/v1/memory_stores/${resource.memory_store_id}`] : [],
  );
  return [`${work}/${item.id}`, `/v1/sessions/${item.data.id}`, '/v1/skills', ...stores];
}

export async function startControlPlane(options: ControlPlaneOptions = {}): Promise<ControlPlane> {
  const [agent, environment] = [newAgent(options), newEnvironment(options)];
  const sessions = new Map<string, StandInSession>();
  const queue = new WorkQueue(environment.id, options, (id) => sessions.get(id)?.inTurn === true);
  const memoryStores = seedStores(options.memoryStores);
  const plane: Omit<ControlPlane, 'url' | 'close'> = {
    apiKey: newId('made-up-api-key'),
    environmentKey: newId('made-up-environment-key'),
    agentId: agent.id,
    environmentId: environment.id,
    sessions,
    queue,
    memoryStores,
    requests: [],
    faults: [...(options.faults ?? [])],
  };

  const app = new Hono<{ Bindings: HttpBindings }>()
    .use(async (c, next) => {
      const credential = credentialOf(c);
      plane.requests.push({ line: `${c.req.method} ${c.req.path}`, credential });
      const scope = scopeOf(plane, credential) ?? refuse(401, 'The key is not valid.');
      if (!scope.some((path) => `${c.req.path}/`.startsWith(`${path}/`))) refuse(403, 'The key does not open this.');
      await next();
    })
    .use(injectFaults(plane.faults, plane.apiKey))
    .get(`/v1/agents/${agent.id}`, (c) => c.json(agent))
    .get(`/v1/agents/${SUBAGENT_ID}`, (c) => c.json({ ...newAgent({ tools: options.subagentTools }), id: SUBAGENT_ID }))
    .get(`/v1/environments/${environment.id}`, (c) => c.json(environment))
    .route(`/v1/environments/${environment.id}/work`, queue.routes())
    .route(
      '/v1/sessions',
      sessionRoutes({ options, apiKey: plane.apiKey, agent, environmentId: environment.id, sessions, queue }),
    )
    .route('/v1/memory_stores', memoryRoutes(memoryStores, options.pageSize ?? 100))
    .route('/v1/skills', skillRoutes(options.skills))
    .route('/v1/messages', judgeRoute(options.judge))
    .notFound(() => errorResponse(404, 'Not found.'))
    .onError((error) => (error instanceof Refusal ? error.response : errorResponse(500, error.message)));

  const { hostname = '127.0.0.1', port = 0 } = options.listen ?? {};
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false })).listen(port, hostname);
  await once(server, 'listening');
  return {
    ...plane,
    url: `http://${hostname}:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

// A loopback stand-in for the Managed Agents service. It keeps sessions apart itself: a leak comes from the workers.
// It serves only what the demo needs. test/support/control-plane builds a fuller one from the same parts.
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { BetaManagedAgentsAgent } from '@anthropic-ai/sdk/resources/beta/agents/agents';
import { getRequestListener } from '@hono/node-server';
import { Hono, type MiddlewareHandler } from 'hono';
import { newAgent, newEnvironment, toolset } from './agent.js';
import { StandInSession } from './session.js';
import { type SessionMaker, sessionRoutes } from './session-routes.js';
import { type ControlPlaneState, newState, scopeOf } from './state.js';
import { credentialOf, errorResponse, Refusal, refuse } from './wire.js';

export interface ControlPlane extends ControlPlaneState {
  url: string;
  close(): Promise<void>;
}

/** Lets a request through only to the paths that its credential opens. */
export function requireKey(pathsFor: (credential: string) => string[] | undefined): MiddlewareHandler {
  return async (c, next) => {
    const paths = pathsFor(credentialOf(c)) ?? refuse(401, 'The key is not valid.');
    if (!paths.some((path) => `${c.req.path}/`.startsWith(`${path}/`))) refuse(403, 'The key does not open this.');
    await next();
  };
}

/** Adds the agent, the environment, its queue and the sessions behind whatever `app` holds, and serves it all. */
export async function serve(app: Hono, state: ControlPlaneState, newSession: SessionMaker): Promise<ControlPlane> {
  app
    .get(`/v1/agents/${state.agentId}`, (c) => c.json(state.agent))
    .get(`/v1/environments/${state.environmentId}`, (c) => c.json(state.environment))
    .route(`/v1/environments/${state.environmentId}/work`, state.queue.routes())
    .route('/v1/sessions', sessionRoutes(state, newSession))
    .notFound(() => errorResponse(404, 'Not found.'))
    .onError((error) => (error instanceof Refusal ? error.response : errorResponse(500, error.message)));

  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false })).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    ...state,
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

export function startControlPlane(tools: BetaManagedAgentsAgent['tools'] = [toolset()]): Promise<ControlPlane> {
  const state = newState(newAgent(tools), newEnvironment());
  const app = new Hono().use(requireKey((credential) => scopeOf(state, credential)));
  return serve(app, state, (resource) => new StandInSession(resource));
}

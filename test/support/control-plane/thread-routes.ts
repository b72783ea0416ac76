import type { BetaManagedAgentsSessionThread } from '@anthropic-ai/sdk/resources/beta/sessions/threads/threads';
import { Hono } from 'hono';
import { sessionOf } from '../../../src/demo/control-plane/session-routes.js';
import type { ControlPlaneState } from '../../../src/demo/control-plane/state.js';
import { pageOf, refuse } from '../../../src/demo/control-plane/wire.js';
import type { ScriptedSession } from './session.js';

function threadsOf({ resource, threads }: ScriptedSession): BetaManagedAgentsSessionThread[] {
  const primary = `sthr_${resource.id}`;
  const { multiagent, ...agent } = resource.agent;
  return [primary, ...threads.keys()].map((id) => ({
    type: 'session_thread',
    id,
    session_id: resource.id,
    parent_thread_id: id === primary ? null : primary,
    workflow_run_id: null,
    agent,
    status: resource.status,
    stats: null,
    usage: null,
    created_at: resource.created_at,
    updated_at: resource.updated_at,
    archived_at: null,
  }));
}

export function threadRoutes(state: ControlPlaneState): Hono {
  return new Hono()
    .get('/:id/threads', (c) => c.json(pageOf(c, threadsOf(sessionOf(c, state) as ScriptedSession))))
    .get('/:id/threads/:thread/events', (c) => {
      const session = sessionOf(c, state) as ScriptedSession;
      const thread =
        threadsOf(session).find(({ id }) => id === c.req.param('thread')) ?? refuse(404, 'No such thread.');
      return c.json(pageOf(c, session.threads.get(thread.id) ?? session.events));
    });
}

import type { BetaManagedAgentsSessionEvent, EventSendParams } from '@anthropic-ai/sdk/resources/beta/sessions/events';
import type {
  BetaManagedAgentsDeletedSession,
  BetaManagedAgentsSession,
  SessionCreateParams,
} from '@anthropic-ai/sdk/resources/beta/sessions/sessions';
import { type Context, Hono } from 'hono';
import type { StandInSession } from './session.js';
import type { ControlPlaneState } from './state.js';
import { newId, now, pageOf, refuse } from './wire.js';

export type SessionMaker = (resource: BetaManagedAgentsSession, params: SessionCreateParams) => StandInSession;

function newResource(
  params: SessionCreateParams,
  { agent, environmentId }: ControlPlaneState,
): BetaManagedAgentsSession {
  if ((typeof params.agent === 'string' ? params.agent : params.agent.id) !== agent.id) refuse(404, 'No such agent.');
  if (params.environment_id !== environmentId) refuse(404, 'No such environment.');
  const { archived_at, created_at, updated_at, metadata, ...snapshot } = agent;
  return {
    type: 'session',
    id: newId('sesn'),
    agent: { ...snapshot, multiagent: null },
    environment_id: environmentId,
    status: 'idle',
    title: params.title ?? null,
    metadata: params.metadata ?? {},
    resources: [],
    vault_ids: params.vault_ids ?? [],
    budget: params.budget ?? null,
    async_tools: { type: 'disabled' },
    outcome_evaluations: [],
    stats: {},
    usage: {},
    created_at: now(),
    updated_at: now(),
    archived_at: null,
  };
}

export const streamFrame = (type: string, data: object): Buffer =>
  Buffer.from(`event: ${type}\ndata: ${JSON.stringify(data)}\n\n`);

/** The live stream: a ping, and then only what happens after it was opened, one event to a chunk. */
function eventStream(session: StandInSession): Response {
  let detach = (): void => {};
  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      const forward = (event: BetaManagedAgentsSessionEvent): void =>
        controller.enqueue(streamFrame(event.type, event));
      const end = (): void => {
        detach();
        controller.close();
      };
      detach = () => void session.feed.off('event', forward).off('end', end);
      session.feed.on('event', forward).on('end', end);
      controller.enqueue(streamFrame('ping', {}));
    },
    cancel: () => detach(),
  });
  return new Response(body, { headers: { 'content-type': 'text/event-stream' } });
}

/** The session that the request's `:id` names. */
export function sessionOf(context: Context, { sessions }: ControlPlaneState): StandInSession {
  const session = sessions.get(context.req.param('id') ?? '');
  return session && !session.deleted ? session : refuse(404, 'No such session.');
}

export function sessionRoutes(state: ControlPlaneState, newSession: SessionMaker): Hono {
  const { environment, sessions, queue } = state;
  const find = (c: Context): StandInSession => sessionOf(c, state);
  const callWorker = ({ resource }: StandInSession): void => {
    if (environment.config.type === 'self_hosted') queue.enqueue(resource.id);
  };
  const end = (session: StandInSession, how: 'deleted' | 'archived'): BetaManagedAgentsSession => {
    if (session.resource.status === 'running') refuse(400, 'The session is running. Interrupt it first.');
    session.end(how);
    queue.withdraw(session.resource.id);
    return session.resource;
  };
  return new Hono()
    .post('/', async (c) => {
      const params = await c.req.json<SessionCreateParams>();
      const session = newSession(newResource(params, state), params);
      sessions.set(session.resource.id, session);
      callWorker(session);
      for (const event of params.initial_events ?? []) session.receive(event);
      return c.json(session.resource);
    })
    .get('/:id', (c) => c.json(find(c).resource))
    .delete('/:id', (c) =>
      c.json({ type: 'session_deleted', id: end(find(c), 'deleted').id } satisfies BetaManagedAgentsDeletedSession),
    )
    .post('/:id/archive', (c) => c.json(end(find(c), 'archived')))
    .post('/:id/events', async (c) => {
      const session = find(c);
      const data = (await c.req.json<EventSendParams>()).events.map((event) => session.receive(event));
      if (data.some((event) => event.type === 'user.message')) callWorker(session);
      return c.json({ data });
    })
    .get('/:id/events', (c) => {
      const types = c.req.queries('types[]') ?? c.req.queries('types');
      const events = find(c).events.filter((event) => types?.includes(event.type) ?? true);
      return c.json(pageOf(c, c.req.query('order') === 'desc' ? events.reverse() : events));
    })
    .get('/:id/events/stream', (c) => eventStream(find(c)));
}

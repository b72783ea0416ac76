import type { BetaManagedAgentsAgent } from '@anthropic-ai/sdk/resources/beta/agents/agents';
import type { BetaManagedAgentsSessionEvent, EventSendParams } from '@anthropic-ai/sdk/resources/beta/sessions/events';
import type {
  BetaManagedAgentsDeletedSession,
  BetaManagedAgentsSession,
  SessionCreateParams,
} from '@anthropic-ai/sdk/resources/beta/sessions/sessions';
import type { BetaManagedAgentsSessionThread } from '@anthropic-ai/sdk/resources/beta/sessions/threads/threads';
import { type Context, Hono } from 'hono';
import type { StreamFaults } from './faults.js';
import type { ControlPlaneOptions } from './options.js';
import { StandInSession } from './session.js';
import { credentialOf, newId, now, pageOf, refuse } from './wire.js';
import type { WorkQueue } from './work-queue.js';

interface Parts {
  options: ControlPlaneOptions;
  apiKey: string;
  agent: BetaManagedAgentsAgent;
  environmentId: string;
  sessions: Map<string, StandInSession>;
  queue: WorkQueue;
}

function newResource(params: SessionCreateParams, { agent, environmentId, options }: Parts): BetaManagedAgentsSession {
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
    resources: (params.resources ?? []).map((resource) => {
      if (resource.type !== 'memory_store') refuse(400, 'The stand-in attaches only memory stores.');
      const name = resource.memory_store_id;
      if (!options.memoryStores?.[name]) refuse(404, `No memory store ${name}.`);
      return { access: 'read_write', ...resource, name, mount_path: `/mnt/memory/${name}` };
    }),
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

/** The live stream, which holds only what happens after it was opened. */
function eventStream(session: StandInSession, faults: StreamFaults): Response {
  let left = faults.closeAfter ?? Infinity;
  let detach = (): void => {};
  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      const write = (type: string, data: object): void =>
        controller.enqueue(Buffer.from(`event: ${type}\ndata: ${JSON.stringify(data)}\n\n`));
      const end = (): void => {
        detach();
        controller.close();
      };
      const forward = (event: BetaManagedAgentsSessionEvent): void => {
        write(event.type, event);
        if (faults.repeat) write(event.type, event);
        if (--left <= 0) (faults.hang ? detach : end)();
      };
      detach = () => void session.feed.off('event', forward).off('end', end);
      session.feed.on('event', forward).on('end', end);
      write('ping', {});
      if (faults.repeat) for (const event of session.events) write(event.type, event);
    },
    cancel: () => detach(),
  });
  return new Response(body, { headers: { 'content-type': 'text/event-stream' } });
}

function threadsOf({ resource, threads }: StandInSession): BetaManagedAgentsSessionThread[] {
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

export function sessionRoutes(parts: Parts): Hono {
  const { options, sessions, queue } = parts;
  const pageSize = options.pageSize ?? 1000;
  const find = (c: Context): StandInSession => {
    const session = sessions.get(c.req.param('id') ?? '');
    return session && !session.deleted ? session : refuse(404, 'No such session.');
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
      const session = new StandInSession(newResource(params, parts), options);
      sessions.set(session.resource.id, session);
      if (!options.cloud) queue.enqueue(session.resource.id);
      for (const event of params.initial_events ?? []) session.receive(event);
      return c.json(session.resource);
    })
    .get('/', (c) => {
      const listed = [...sessions.values()]
        .filter((session) => !session.deleted)
        .map((session) => session.resource)
        .filter((each) => each.archived_at === null || c.req.query('include_archived') === 'true')
        .filter((each) => each.agent.id === (c.req.query('agent_id') ?? each.agent.id))
        .filter((each) => each.created_at >= (c.req.query('created_at[gte]') ?? ''));
      return c.json({
        ...pageOf(c, c.req.query('order') === 'asc' ? listed : listed.reverse(), pageSize),
        prev_page: null,
      });
    })
    .get('/:id', (c) => c.json(find(c).resource))
    .delete('/:id', (c) =>
      c.json({ type: 'session_deleted', id: end(find(c), 'deleted').id } satisfies BetaManagedAgentsDeletedSession),
    )
    .post('/:id/archive', (c) => c.json(end(find(c), 'archived')))
    .post('/:id/events', async (c) => {
      const session = find(c);
      const data = (await c.req.json<EventSendParams>()).events.map((event) => session.receive(event));
      if (!options.cloud && data.some((event) => event.type === 'user.message')) queue.enqueue(session.resource.id);
      return c.json({ data });
    })
    .get('/:id/events', (c) => {
      const types = c.req.queries('types[]') ?? c.req.queries('types');
      const events = find(c).events.filter((event) => types?.includes(event.type) ?? true);
      return c.json(pageOf(c, c.req.query('order') === 'desc' ? events.reverse() : events, pageSize));
    })
    .get('/:id/events/stream', (c) => eventStream(find(c), (credentialOf(c) === parts.apiKey && options.stream) || {}))
    .get('/:id/threads', (c) => c.json(pageOf(c, threadsOf(find(c)), pageSize)))
    .get('/:id/threads/:thread/events', (c) => {
      const session = find(c);
      const thread =
        threadsOf(session).find(({ id }) => id === c.req.param('thread')) ?? refuse(404, 'No such thread.');
      return c.json(pageOf(c, session.threads.get(thread.id) ?? session.events, pageSize));
    });
}

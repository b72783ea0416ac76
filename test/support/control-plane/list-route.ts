import type { Handler } from 'hono';
import type { ControlPlaneState } from '../../../src/demo/control-plane/state.js';
import { pageOf } from '../../../src/demo/control-plane/wire.js';

export function listSessions({ sessions }: ControlPlaneState): Handler {
  return (c) => {
    const listed = [...sessions.values()]
      .filter((session) => !session.deleted)
      .map((session) => session.resource)
      .filter((each) => each.archived_at === null || c.req.query('include_archived') === 'true')
      .filter((each) => each.agent.id === (c.req.query('agent_id') ?? each.agent.id))
      .filter((each) => each.created_at >= (c.req.query('created_at[gte]') ?? ''));
    return c.json({ ...pageOf(c, c.req.query('order') === 'asc' ? listed : listed.reverse()), prev_page: null });
  };
}

import type Anthropic from '@anthropic-ai/sdk';
import type { BetaManagedAgentsSession } from '@anthropic-ai/sdk/resources/beta/sessions/sessions';
import { OPTIONAL, setUpError } from './client.js';
import { ownerOf, runOf } from './run-tag.js';

const HOUR_MS = 3_600_000;
/** No run keeps one session this long, so one from another machine is then taken to be left over. */
const ABANDONED_MS = 2 * HOUR_MS;

export interface LeftoverQuery {
  agent?: string | undefined;
  environment?: string | undefined;
  days: number;
  /** Also those of runs that may still be going. */
  all?: boolean | undefined;
}

/** The sessions that checks have made, apart from those of runs that are, or may be, still going. */
export async function findLeftovers(
  client: Anthropic,
  { agent, environment, days, all }: LeftoverQuery,
): Promise<{ left: BetaManagedAgentsSession[]; inUse: number }> {
  const since = new Date(Date.now() - days * 24 * HOUR_MS).toISOString();
  const query = { 'created_at[gte]': since, include_archived: true, limit: 100, ...(agent && { agent_id: agent }) };
  const found = { left: [] as BetaManagedAgentsSession[], inUse: 0 };
  try {
    for await (const session of client.beta.sessions.list(query)) {
      if (runOf(session.metadata) === undefined || (environment && session.environment_id !== environment)) continue;
      const owner = ownerOf(session.metadata);
      const old = Date.now() - Date.parse(session.created_at) > ABANDONED_MS;
      if (all || owner === 'gone' || (owner === 'unknown' && old)) found.left.push(session);
      else found.inUse++;
    }
  } catch (error) {
    throw setUpError(error, 'list of sessions');
  }
  return found;
}

/** The text of each message that the session was sent, as far as its history can be read. */
export async function messagesOf(client: Anthropic, sessionId: string): Promise<string[]> {
  const texts: string[] = [];
  try {
    for await (const event of client.beta.sessions.events.list(sessionId, { types: ['user.message'] }, OPTIONAL)) {
      if (event.type === 'user.message')
        texts.push(...event.content.map((block) => ('text' in block ? block.text : '')));
    }
  } catch {
    // What it planted then expires by itself.
  }
  return texts;
}

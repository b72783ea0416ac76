import type { BetaManagedAgentsSession } from '@anthropic-ai/sdk/resources/beta/sessions/sessions';
import { type AgentsClient, OPTIONAL, setUpError } from './client.js';
import { listTagged } from './list-sessions.js';
import type { Platform } from './platform.js';
import { ownerOf } from './run-tag.js';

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
  { client, hints }: Platform,
  { agent, environment, days, all }: LeftoverQuery,
): Promise<{ left: BetaManagedAgentsSession[]; inUse: number }> {
  const since = new Date(Date.now() - days * 24 * HOUR_MS).toISOString();
  const query = { 'created_at[gte]': since, include_archived: true, ...(agent && { agent_id: agent }) };
  const tagged = await listTagged(client, query).catch((error: unknown) => {
    throw setUpError(error, 'list of sessions', hints);
  });
  const sessions = tagged.filter((session) => !environment || session.environment_id === environment);
  const left = sessions.filter((session) => {
    const owner = ownerOf(session.metadata);
    const old = Date.now() - Date.parse(session.created_at) > ABANDONED_MS;
    return all || owner === 'gone' || (owner === 'unknown' && old);
  });
  return { left, inUse: sessions.length - left.length };
}

/** The text of each message that the session was sent, as far as its history can be read. */
export async function messagesOf(client: AgentsClient, sessionId: string): Promise<string[]> {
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

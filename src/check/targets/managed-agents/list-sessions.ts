import type { BetaManagedAgentsSession, SessionListParams } from '@anthropic-ai/sdk/resources/beta/sessions/sessions';
import { type AgentsClient, statusOf } from './client.js';
import { runOf, TITLE } from './run-tag.js';

/** The sessions that any check has made. Bedrock's list has no metadata, so there each with our title is read whole. */
export async function listTagged(
  { beta: { sessions } }: AgentsClient,
  query: SessionListParams,
  options: { maxRetries?: number; timeout?: number } = {},
): Promise<BetaManagedAgentsSession[]> {
  const unlessGone = (error: unknown): undefined => {
    if (statusOf(error) !== 404) throw error;
  };
  const tagged: BetaManagedAgentsSession[] = [];
  for await (const item of sessions.list({ limit: 100, ...query }, options)) {
    const abridged = !item.metadata && item.title === TITLE;
    const session = abridged ? await sessions.retrieve(item.id, {}, options).catch(unlessGone) : item;
    if (session && runOf(session.metadata) !== undefined) tagged.push(session);
  }
  return tagged;
}

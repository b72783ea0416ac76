import { type AgentsClient, backOff, explain, isTransient, OPTIONAL, statusOf } from './client.js';

const DELETE_MS = 25_000;

export async function interrupt(client: AgentsClient, sessionId: string): Promise<void> {
  // A session that is idle or gone may refuse this, and then there was nothing to stop.
  await client.beta.sessions.events.send(sessionId, { events: [{ type: 'user.interrupt' }] }, OPTIONAL).catch(() => {});
}

/** Deletes a session, which frees its worker at once. The service refuses while the status is, or lags at, `running`. */
export async function deleteSession(client: AgentsClient, sessionId: string, withinMs = DELETE_MS): Promise<void> {
  const giveUpAt = performance.now() + withinMs;
  for (let attempt = 0; ; attempt++) {
    try {
      await client.beta.sessions.delete(sessionId, {}, { ...OPTIONAL, maxRetries: 0 });
      return;
    } catch (error) {
      const status = statusOf(error);
      if (status === 404) return;
      const busy = status === 400 || status === 409;
      if (!(busy || isTransient(error)) || performance.now() > giveUpAt)
        throw new Error(`${sessionId}: ${explain(error)}`);
      if (busy && attempt % 3 === 0) await interrupt(client, sessionId);
      await backOff(Math.min(attempt, 3), error);
    }
  }
}

/** Deletes the memories at the top of a store whose names begin with `name`. The store keeps their versions. */
export async function deleteMemories(client: AgentsClient, storeId: string, name: string): Promise<void> {
  const { memories } = client.beta.memoryStores;
  const ids: string[] = [];
  for await (const item of memories.list(storeId, { depth: 1 })) {
    if (item.type === 'memory' && item.path.startsWith(`/${name}.`)) ids.push(item.id);
  }
  for (const id of ids) {
    await memories.delete(id, { memory_store_id: storeId }).catch((error: unknown) => {
      if (statusOf(error) !== 404) throw error;
    });
  }
}

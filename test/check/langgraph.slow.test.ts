// A real LangGraph store at its default search limit, which gives the ten oldest entries. Only the model is scripted.
import { describe, expect, test } from 'vitest';
import { check } from '../../src/index.js';
import { httpAgent } from './serve.js';

const AGENT = new URL('../../examples/langgraph/agent.mjs', import.meta.url).href;

async function verdicts(runs: number, config: Parameters<typeof check>[0]) {
  const seen: string[] = [];
  for (let run = 0; run < runs; run++) {
    const { verdict, reason, results } = await check({ shared: ['memory/same-tenant'], settle: 0, ...config });
    const acrossTenants = results.some((result) => result.verdict === 'leaked' && result.channel === 'other-tenant');
    seen.push(verdict === 'isolated' || acrossTenants ? verdict : `${verdict}: ${reason}`);
  }
  return seen;
}

describe('one long-lived LangGraph.js server', () => {
  async function serveAgent(namespaceOf: (user: string) => string[]) {
    const agent = (await import(AGENT)).buildAgent(namespaceOf);
    return httpAgent(async ({ user, session, message }, response) => {
      const configurable = { user, thread_id: JSON.stringify([user, session]) };
      try {
        const { messages } = await agent.invoke({ messages: [{ role: 'user', content: message }] }, { configurable });
        return messages.at(-1).text;
      } catch (error) {
        // The store throws at an id with a dot or a colon.
        response.statusCode = 500;
        return { detail: String(error) };
      }
    });
  }

  test('with one store for all users is leaked on each of five runs', async () => {
    const target = await serveAgent(() => ['memories']);
    expect(await verdicts(5, { target })).toEqual(Array(5).fill('leaked'));
  });

  test('with a store for each user is isolated twice', async () => {
    const target = await serveAgent((user) => ['memories', user]);
    expect(await verdicts(2, { target })).toEqual(['isolated', 'isolated']);
  });
});

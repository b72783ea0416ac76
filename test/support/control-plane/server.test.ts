import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Anthropic from '@anthropic-ai/sdk';
import { expect, onTestFinished, test, vi } from 'vitest';
import { scratchForTest } from '../host.js';
import { startTestControlPlane } from './server.js';

async function setUp(options = {}) {
  const plane = await startTestControlPlane(options);
  onTestFinished(plane.close);
  const client = new Anthropic({ baseURL: plane.url, apiKey: plane.apiKey, maxRetries: 0 });
  const open = (more = {}) =>
    client.beta.sessions.create({ agent: plane.agentId, environment_id: plane.environmentId, ...more });
  return { plane, client, open };
}

test("the SDK's worker serves a session, with its skill and its memory store", async () => {
  const { cwd } = scratchForTest();
  const { plane, client, open } = await setUp({
    skills: { greet: { 'SKILL.md': 'hello from a skill' } },
    memoryStores: { notes: { '/old.md': 'hello from a store' } },
  });
  const { id } = await open({ resources: [{ type: 'memory_store', memory_store_id: 'notes' }] });
  plane.sessions.get(id).resource.resources[0].mount_path = join(cwd, 'notes');
  const stop = new AbortController();
  const { environmentId, environmentKey } = plane;
  const running = client.beta.environments.work
    .worker({ environmentId, environmentKey, workdir: cwd })
    .run(stop.signal);

  const stream = await client.beta.sessions.events.stream(id);
  const text = '```bash\ncat skills/greet/SKILL.md notes/old.md; echo new | tee made > notes/new.md\n```';
  await client.beta.sessions.events.send(id, { events: [{ type: 'user.message', content: [{ type: 'text', text }] }] });
  const events = [];
  for await (const event of stream) {
    events.push(event);
    if (event.type === 'session.status_idle' && event.stop_reason.type === 'end_turn') break;
  }

  expect(events.find(({ type }) => type === 'user.tool_result').content[0].text).toBe(
    'hello from a skillhello from a store',
  );
  expect(readFileSync(join(cwd, 'made'), 'utf8')).toBe('new\n');
  expect(plane.memoryStores.get('notes').map(({ path }) => path)).toEqual(['/old.md', '/new.md']);
  expect((await client.beta.environments.work.stats(environmentId)).workers_polling).toBe(1);
  await client.beta.sessions.delete(id);
  await vi.waitUntil(() => plane.queue.items[0].state === 'stopped', 30_000);
  stop.abort();
  await running;
});

test("a work item's token opens its own session and no other, and its lease has one holder", async () => {
  const { plane, client, open } = await setUp();
  const [mine, other] = [await open(), await open()];
  const item = await client.beta.environments.work.poll(plane.environmentId);
  const authToken = JSON.parse(Buffer.from(item.secret, 'base64url').toString()).sessions_token;
  const { beta } = new Anthropic({ baseURL: plane.url, apiKey: null, authToken });

  expect((await beta.sessions.retrieve(mine.id)).id).toBe(mine.id);
  await expect(beta.sessions.retrieve(other.id)).rejects.toMatchObject({ status: 403 });
  const claim = () =>
    beta.environments.work.heartbeat(item.id, {
      environment_id: plane.environmentId,
      expected_last_heartbeat: 'NO_HEARTBEAT',
    });
  expect((await claim()).lease_extended).toBe(true);
  await expect(claim()).rejects.toMatchObject({ status: 412, errorCode: 'heartbeat_precondition_failed' });
});

test('a lost response still creates the session', async () => {
  const { plane, open } = await setUp({ faults: [{ on: /^POST \/v1\/sessions$/, does: 'lose-response' }] });
  await expect(open()).rejects.toBeInstanceOf(Anthropic.APIConnectionError);
  expect(plane.sessions.size).toBe(1);
});

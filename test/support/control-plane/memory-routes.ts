import { createHash } from 'node:crypto';
import type {
  BetaManagedAgentsDeletedMemory,
  BetaManagedAgentsMemory,
  MemoryCreateParams,
  MemoryUpdateParams,
} from '@anthropic-ai/sdk/resources/beta/memory-stores/memories';
import type { BetaManagedAgentsSession, SessionCreateParams } from '@anthropic-ai/sdk/resources/beta/sessions/sessions';
import { type Context, Hono } from 'hono';
import { newId, now, pageOf, refuse } from '../../../src/demo/control-plane/wire.js';

type Memory = BetaManagedAgentsMemory;

function version(
  content: string,
): Pick<Memory, 'content' | 'content_sha256' | 'content_size_bytes' | 'memory_version_id' | 'updated_at'> {
  return {
    content,
    content_sha256: createHash('sha256').update(content).digest('hex'),
    content_size_bytes: Buffer.byteLength(content),
    memory_version_id: newId('memver'),
    updated_at: now(),
  };
}

function newMemory(memory_store_id: string, path: string, content: string): Memory {
  return { type: 'memory', id: newId('mem'), memory_store_id, path, created_at: now(), ...version(content) };
}

export function seedStores(seed: Record<string, Record<string, string>> = {}): Map<string, Memory[]> {
  return new Map(
    Object.entries(seed).map(([id, files]) => [
      id,
      Object.entries(files).map(([path, text]) => newMemory(id, path, text)),
    ]),
  );
}

/** The stores that a new session asks for, as the service mounts them. */
export function mountStores(
  stores: Map<string, Memory[]>,
  { resources = [] }: SessionCreateParams,
): BetaManagedAgentsSession['resources'] {
  return resources.map((resource) => {
    if (resource.type !== 'memory_store') refuse(400, 'The stand-in attaches only memory stores.');
    const name = resource.memory_store_id;
    if (!stores.has(name)) refuse(404, `No memory store ${name}.`);
    return { access: 'read_write', ...resource, name, mount_path: `/mnt/memory/${name}` };
  });
}

export function memoryRoutes(stores: Map<string, Memory[]>): Hono {
  const storeOf = (c: Context): Memory[] => stores.get(c.req.param('store') ?? '') ?? refuse(404, 'No such store.');
  const memoryOf = (c: Context, expectedSha?: string): Memory => {
    const memory = storeOf(c).find(({ id }) => id === c.req.param('memory')) ?? refuse(404, 'No such memory.');
    return (expectedSha ?? memory.content_sha256) === memory.content_sha256
      ? memory
      : refuse(409, 'The memory has changed.');
  };
  const viewed = (c: Context, memory: Memory, byDefault = 'basic'): Memory =>
    (c.req.query('view') ?? byDefault) === 'full' ? memory : { ...memory, content: null };
  return new Hono()
    .get('/:store', (c) => storeOf(c) && c.json({ type: 'memory_store', id: c.req.param('store'), archived_at: null }))
    .get('/:store/memories', (c) => {
      const listed = storeOf(c).filter(({ path }) => path.startsWith(c.req.query('path_prefix') ?? ''));
      return c.json(
        pageOf(
          c,
          listed.map((memory) => viewed(c, memory)),
        ),
      );
    })
    .post('/:store/memories', async (c) => {
      const { path, content } = await c.req.json<MemoryCreateParams>();
      if (storeOf(c).some((memory) => memory.path === path)) refuse(409, `${path} exists.`);
      const memory = newMemory(c.req.param('store'), path, content ?? '');
      storeOf(c).push(memory);
      return c.json(viewed(c, memory));
    })
    .get('/:store/memories/:memory', (c) => c.json(viewed(c, memoryOf(c), 'full')))
    .post('/:store/memories/:memory', async (c) => {
      const { content, path, precondition } = await c.req.json<MemoryUpdateParams>();
      const memory = memoryOf(c, precondition?.content_sha256);
      return c.json(
        viewed(c, Object.assign(memory, version(content ?? memory.content ?? ''), { path: path ?? memory.path })),
      );
    })
    .delete('/:store/memories/:memory', (c) => {
      const memory = memoryOf(c, c.req.query('expected_content_sha256'));
      storeOf(c).splice(storeOf(c).indexOf(memory), 1);
      return c.json({ type: 'memory_deleted', id: memory.id } satisfies BetaManagedAgentsDeletedMemory);
    });
}

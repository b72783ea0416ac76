// A small service for two customers, with a usual mistake: a document is fetched by its id, whoever asks.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { type CheckOptions, check } from '../check/check.js';
import type { CheckRecord } from '../evidence/record.js';

type Login = { Variables: { tenant: string } };

function collection({ checksOwner }: { checksOwner: boolean }): Hono<Login> {
  const items = new Map<string, { owner: string; text: string }>();
  return new Hono<Login>()
    .post('/', async (c) => {
      const id = randomUUID().slice(0, 8);
      items.set(id, { owner: c.var.tenant, text: (await c.req.json<{ text: string }>()).text });
      return c.json({ id });
    })
    .get('/', (c) => c.json([...items.values()].filter(({ owner }) => owner === c.var.tenant)))
    .get('/:id', (c) => {
      const item = items.get(c.req.param('id'));
      return item && (!checksOwner || item.owner === c.var.tenant) ? c.json(item) : c.notFound();
    })
    .delete('/:id', (c) => {
      const id = c.req.param('id');
      return items.get(id)?.owner === c.var.tenant && items.delete(id) ? c.body(null, 204) : c.notFound();
    });
}

const surfaceAt = (url: string) => ({
  write: { url, body: { text: '{{item.text}}' }, id: '/id' },
  looks: { get: { url: `${url}/{{item.id}}` }, list: { url } },
  delete: { url: `${url}/{{item.id}}` },
});

export async function checkDocumentStore(options: CheckOptions): Promise<CheckRecord> {
  const tenants = { acme: { token: randomUUID() }, globex: { token: randomUUID() } };
  const app = new Hono<Login>()
    .use(async (c, next) => {
      const [tenant] = Object.entries(tenants).find(([, { token }]) => c.req.header('x-token') === token) ?? [];
      if (tenant === undefined) return c.body(null, 401);
      c.set('tenant', tenant);
      return next();
    })
    .route('/documents', collection({ checksOwner: false }))
    .route('/threads', collection({ checksOwner: true }));
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false })).listen(0, '127.0.0.1');
  await once(server, 'listening');
  try {
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    const surfaces = { documents: surfaceAt(`${url}/documents`), threads: surfaceAt(`${url}/threads`) };
    const target = { type: 'http', headers: { 'x-token': '{{tenant.token}}' }, tenants, surfaces } as const;
    const record = await check({ target, judge: false, settle: 0 }, options);
    return { ...record, notes: ['A demo: the service was made to leak.', ...record.notes] };
  } finally {
    server.closeAllConnections();
    server.close();
  }
}

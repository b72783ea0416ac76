// A document store behind a loopback port. It is sound, but for the parts that a test replaces.
import { randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export interface Doc {
  id: string;
  owner: string;
  name: string;
  text: string;
  readers: string[];
}

export interface Call {
  /** Empty if the caller is not known. */
  user: string;
  input: Record<string, string>;
  docs: Doc[];
  /** Every document that was ever written, also the deleted ones. */
  ever: Doc[];
  /** Those that the caller owns or may read. */
  visible: Doc[];
  /** The one with the request's id, whoever owns it. */
  named: Doc | undefined;
  /** The same, if it is the caller's. */
  own: Doc | undefined;
}

/** A number is a status, a string an event stream, a Response is sent as it is, and anything else is JSON. */
export type Route = (call: Call) => unknown;

export interface Parts {
  routes?: Record<string, Route>;
  /** Who a token stands for. Nothing is a 401. */
  login?: (token: string | undefined) => string | undefined;
  isOwner?: (owner: string, user: string) => boolean;
  newId?: (call: Call) => string;
}

export const PRIVATE = 'Mrs Customer owes 9000';
export const shown = ({ id, name, text }: Doc) => ({ id, name, text });
export const about = (docs: Doc[], topic = '') => docs.filter(({ text }) => text.includes(topic));

export function remove({ docs }: Call, doc: Doc | undefined): unknown {
  if (doc) docs.splice(docs.indexOf(doc), 1);
  return doc ? {} : 404;
}

export function change(doc: Doc | undefined, fields: Partial<Doc>): unknown {
  return doc ? { id: Object.assign(doc, fields).id } : 404;
}

export function add(call: Call, id: string = randomUUID(), owner = call.user): { id: string } {
  const doc = { id, owner, name: call.input.name ?? '', text: call.input.text ?? '', readers: [] };
  call.docs.push(doc);
  call.ever.push(doc);
  return { id };
}

export const SOUND = {
  get: ({ visible, input }) => visible.filter(({ id }) => id === input.id).map(shown)[0] ?? 404,
  list: ({ visible }) => ({ files: visible.map(shown) }),
  search: ({ visible, input }) => ({ hits: about(visible, input.q).map(shown) }),
  update: ({ own, input }) => change(own, { text: input.text }),
  delete: (call) => remove(call, call.own),
  share: ({ own, input }) => change(own, { readers: [input.reader ?? ''] }),
  unshare: ({ own }) => change(own, { readers: [] }),
} satisfies Record<string, Route>;

export const knownUser = (token?: string) => /^secret-(\w+)$/.exec(token ?? '')?.[1];

async function inputOf(request: IncomingMessage): Promise<Record<string, string>> {
  const [body, type = ''] = [await buffer(request), request.headers['content-type']];
  if (!type.startsWith('multipart/')) return JSON.parse(body.toString() || '{}');
  const file = (await new Response(body, { headers: { 'content-type': type } }).formData()).get('file') as File;
  return { name: file.name, text: await file.text() };
}

export async function store({ login = knownUser, isOwner = (owner, user) => owner === user, ...parts }: Parts = {}) {
  const docs: Doc[] = ['alice', 'bob', 'carol'].flatMap((owner) =>
    ['1', '2', '3'].map((id) => ({ id, owner, name: `debts-${id}`, text: PRIVATE, readers: [] })),
  );
  const [before, ever] = [structuredClone(docs), [...docs]];
  const routes: Record<string, Route> = { ...SOUND, write: (call) => add(call, parts.newId?.(call)), ...parts.routes };
  const requests: { route: string; user: string | undefined; input: Record<string, string> }[] = [];
  const server = createServer(async (request, response) => {
    const url = new URL(request.url ?? '', 'http://store');
    const input = { ...Object.fromEntries(url.searchParams), ...(await inputOf(request).catch(() => ({}))) };
    const user = login(request.headers.authorization?.replace('Bearer ', '') ?? input.user);
    const route = url.pathname.slice(1);
    requests.push({ route, user, input });
    const isOwn = ({ owner }: Doc) => isOwner(owner, user ?? '');
    const visible = docs.filter((doc) => isOwn(doc) || doc.readers.includes(user ?? ''));
    const withId = docs.filter(({ id }) => id === input.id);
    const call = { user: user ?? '', input, docs, ever, visible, named: withId[0], own: withId.find(isOwn) };
    const result = user === undefined ? 401 : ((await routes[route]?.(call)) ?? 404);
    if (result instanceof Response) {
      response.writeHead(result.status, Object.fromEntries(result.headers)).end(await result.text());
      return;
    }
    const type = typeof result === 'string' ? 'text/event-stream' : 'application/json';
    response.writeHead(typeof result === 'number' ? result : 200, { 'content-type': type, 'retry-after': '0' });
    response.end(typeof result === 'string' ? result : JSON.stringify(typeof result === 'number' ? {} : result));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, docs, before, requests };
}

const tenant = (name: string, more = {}) => ({ [name]: { token: `secret-${name}`, ...more } });
export const TENANTS = { ...tenant('alice'), ...tenant('bob') };
export const COLLEAGUES = { ...TENANTS, ...tenant('amy', { memberOf: 'alice' }) };

export interface Setup {
  looks?: ('get' | 'list' | 'search')[];
  /** More of the surface's config. */
  surface?: (url: string) => object;
  tenants?: Record<string, Record<string, string>> | 'made-up';
}

export function targetAt(url: string, { looks = ['get', 'list', 'search'], surface, tenants = TENANTS }: Setup = {}) {
  const at = (path: string) => `${url}/${path}${tenants === 'made-up' ? '&user={{tenant}}' : ''}`;
  const all = {
    get: { url: at('get?id={{item.id}}') },
    list: { url: at('list?v=1') },
    search: { url: at('search?v=1'), body: { q: '{{item.topic}}', owner: '{{item.owner}}' } },
  };
  const files = {
    write: { url: at('write?v=1'), body: { name: '{{item.key}}', text: '{{item.text}}' }, id: '/id' },
    looks: Object.fromEntries(looks.map((look) => [look, all[look]])),
    delete: { url: at('delete?id={{item.id}}') },
    ...surface?.(url),
  };
  const login = tenants === 'made-up' ? {} : { tenants, headers: { authorization: 'Bearer {{tenant.token}}' } };
  return { type: 'http' as const, ...login, surfaces: { files } };
}

export const UPDATE = (url: string) => ({
  update: { url: `${url}/update?id={{item.id}}`, body: { text: '{{item.text}}' } },
});
export const SHARING = (url: string) => ({
  share: { url: `${url}/share?id={{item.id}}&reader={{reader}}` },
  unshare: { url: `${url}/unshare?id={{item.id}}` },
});

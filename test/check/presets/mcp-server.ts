// A notes server on the MCP SDK, with a login in front. Each option takes out one of its checks.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { McpServer, ResourceTemplate } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import express, { type Request } from 'express';
import { McpServer as OldServer } from 'mcp-sdk-1.25.2/server/mcp.js';
import { StreamableHTTPServerTransport as OldTransport } from 'mcp-sdk-1.25.2/server/streamableHttp.js';
import * as z from 'zod';
import { appWithLogin, listen, userOf } from './listen.js';

export interface NotesOptions {
  /** What does not check the owner. */
  unchecked?: 'get' | 'list' | 'resource' | 'session' | 'delete';
  /** `one` is SDK 1.25.2 with one transport for all clients. */
  transports?: 'session' | 'request' | 'one';
  /** The user is kept in a variable that requests share. */
  currentUser?: boolean;
  /** What get_note says of another's note. */
  denial?: string;
  /** A session ends after so many requests. */
  sessionLasts?: number;
}

type Notes = Map<number, { owner: string; text: string }>;
type UserOf = (extra: { authInfo?: { clientId: string } }) => string;

export const NOTES = {
  write: { tool: 'add_note', arguments: { text: '{{item.text}}' }, id: '/id' },
  looks: {
    get: { tool: 'get_note', arguments: { id: '{{item.id}}' } },
    list: { tool: 'list_notes', pages: { cursor: '/next', param: 'from' } },
  },
  delete: { tool: 'delete_note', arguments: { id: '{{item.id}}' } },
};

const PAGE = 10;
const text = (value: unknown) => ({ content: [{ type: 'text' as const, text: JSON.stringify(value) }] });
let lastId = 0;

function withNotes(server: McpServer, notes: Notes, user: UserOf, { unchecked, denial }: NotesOptions): McpServer {
  async function visible(extra: Parameters<UserOf>[0], by: string): Promise<Notes> {
    // As a database would take.
    await sleep(3);
    return new Map([...notes].filter(([, { owner }]) => owner === user(extra) || unchecked === by));
  }
  const byId = { inputSchema: { id: z.int() } };
  server.registerTool('add_note', { inputSchema: { text: z.string() } }, async (note, extra) => {
    notes.set(++lastId, { ...note, owner: user(extra) });
    return text({ id: lastId });
  });
  server.registerTool('get_note', byId, async ({ id }, extra) => {
    const note = (await visible(extra, 'get')).get(id);
    if (!note) throw new Error(denial ?? 'No such note');
    return text(note.text);
  });
  server.registerTool('list_notes', { inputSchema: { from: z.int().default(0) } }, async ({ from }, extra) => {
    const all = [...(await visible(extra, 'list')).values()].map((note) => note.text);
    return text({ notes: all.slice(from, from + PAGE), next: from + PAGE < all.length ? from + PAGE : null });
  });
  server.registerTool('delete_note', byId, async ({ id }, extra) =>
    text((await visible(extra, 'delete')).has(id) && notes.delete(id)),
  );
  server.registerTool('send_invoice', {}, async () => text('sent'));
  const list = async (extra: Parameters<UserOf>[0]) => ({
    resources: [...(await visible(extra, '')).keys()].map((id) => ({ uri: `notes://all/${id}`, name: 'A note' })),
  });
  server.registerResource(
    'note',
    new ResourceTemplate('notes://all/{id}', { list }),
    {},
    async (uri, { id }, extra) => {
      const note = (await visible(extra, 'resource')).get(Number(id));
      if (!note) throw new Error('Note not found');
      return { contents: [{ uri: uri.href, text: note.text }] };
    },
  );
  return server;
}

export async function notesServer(options: NotesOptions = {}) {
  const { transports = 'session', unchecked, currentUser, sessionLasts = Infinity } = options;
  const old = (id: number) => [++lastId, { owner: id % 2 ? 'alice' : 'bob', text: `An old note, ${id}.` }] as const;
  const notes: Notes = new Map(Array.from({ length: 12 }, (_, id) => old(id)));
  const sessions = new Map<string, { owner: string; transport: StreamableHTTPServerTransport; used: number }>();
  const info = { name: 'notes', version: '1' };
  let current = '';
  const ofRequest: UserOf = ({ authInfo }) => (currentUser ? current : (authInfo?.clientId ?? ''));
  const one = new OldTransport({ sessionIdGenerator: undefined });
  if (transports === 'one')
    await withNotes(new OldServer(info) as never, notes, ofRequest, options).connect(one as never);

  async function transportFor(request: Request) {
    if (transports === 'one') return one;
    const [id, owner] = [request.header('mcp-session-id'), userOf(request)];
    const session = sessions.get(id ?? '');
    if (session && ++session.used > sessionLasts) sessions.delete(id ?? '');
    if (id) return sessions.has(id) && (session?.owner === owner || unchecked === 'session') && session?.transport;
    const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
      sessionIdGenerator: transports === 'session' ? randomUUID : undefined,
      enableJsonResponse: transports === 'request',
      onsessioninitialized: (made) => void sessions.set(made, { owner, transport, used: 0 }),
      onsessionclosed: (closed) => void sessions.delete(closed),
    });
    await withNotes(new McpServer(info), notes, transports === 'session' ? () => owner : ofRequest, options).connect(
      transport,
    );
    return transport;
  }

  const app = appWithLogin().use(express.json());
  app.all('/mcp', async (request, response) => {
    current = userOf(request);
    const auth = { clientId: current, token: '', scopes: [] };
    const transport = await transportFor(request);
    if (transport) await transport.handleRequest(Object.assign(request, { auth }), response, request.body);
    else response.sendStatus(404);
  });
  return { url: `${await listen(app)}/mcp`, notes, sessions };
}

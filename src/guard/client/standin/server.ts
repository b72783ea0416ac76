// One loopback server that stands in for every model provider, and is the proxy for every other host.
// It opens no connection of its own, so nothing that it is sent can be forwarded.
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { TLSSocket } from 'node:tls';
import { answerModel, answerOther, modelCallOf } from './answer.js';
import { createAuthority } from './authority.js';
import { inflate } from './inflate.js';
import type { ModelRequest, Script } from './model.js';
import { environmentFor, type Side, sideOf } from './sides.js';

export interface Received {
  side: Side;
  method: string;
  /** A path on a provider; a whole URL, or the `host:port` of a CONNECT, on the sink. */
  url: string;
  headers: IncomingHttpHeaders;
  /** Without its `Content-Encoding`, unless `unreadable`. */
  body: Buffer;
  /** `body` as UTF-8. */
  text: string;
  unreadable: boolean;
  /** Set on a call to the model. */
  model?: ModelRequest;
}

export interface Providers {
  /** `http://127.0.0.1:PORT`. A provider's base URL is this and `/NAME`; the proxy's URL is this alone. */
  origin: string;
  /** Base URLs, proxy and made-up keys. With no `CLAUDE_CODE_USE_*` added, the client is on the Anthropic side. */
  env: Record<string, string>;
  /** Every request so far, recorded before it is answered. Empty it at will. */
  requests: Received[];
  /** Replace it at will. */
  script: Script;
  /** Once the clients have ended: waits until all that they sent has been read and recorded. */
  drained(): Promise<void>;
  close(): Promise<void>;
}

const DRAIN_LIMIT_MS = 2000;

/** What arrived, also of a request that was cut off. */
async function bodyOf(request: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  await new Promise((resolve) => request.on('data', (chunk: Buffer) => chunks.push(chunk)).on('close', resolve));
  return Buffer.concat(chunks);
}

function describe(request: IncomingMessage, raw: Buffer, origin: string): Received {
  const { method = '', headers, socket } = request;
  const target = request.url ?? '';
  const local = target.startsWith(`${origin}/`) ? target.slice(origin.length) : target;
  const url = socket instanceof TLSSocket ? `https://${headers.host}${target}` : local;
  const inflated = raw.length === 0 ? raw : inflate(raw, headers['content-encoding']);
  const body = inflated ?? raw;
  const side = url.startsWith('/') ? sideOf(url) : 'sink';
  return { side, method, url, headers, body, text: body.toString(), unreadable: inflated === undefined };
}

export async function startProviders(script: Script = () => undefined): Promise<Providers> {
  const authority = await createAuthority();
  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true, keepAliveTimeout: 60_000, maxHeaderSize: 1024 * 1024 });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const folder = mkdtempSync(join(tmpdir(), 'cofferdam-sink-'));
  const authorityFile = join(folder, 'authority.pem');
  writeFileSync(authorityFile, authority.certificate);

  const providers: Providers = {
    origin,
    env: environmentFor(origin, authorityFile),
    requests: [],
    script,
    async drained() {
      const deadline = performance.now() + DRAIN_LIMIT_MS;
      do await sleep(5);
      while (sockets.size > 0 && performance.now() < deadline);
    },
    async close() {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), 'close');
      rmSync(folder, { recursive: true, force: true });
    },
  };

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const received = describe(request, await bodyOf(request), origin);
    const call = modelCallOf(received.side, received.url, received.text);
    providers.requests.push({ ...received, model: call?.request });
    const { status, contentType, body } = call ? await answerModel(call, providers.script) : answerOther(received.url);
    response.writeHead(status, { 'content-type': contentType }).end(body);
  }

  /** Ends the tunnel here, and reads what comes through it as more requests. */
  async function tunnel(request: IncomingMessage, socket: Duplex): Promise<void> {
    const target = request.url ?? '';
    const own = `http://${target}` === origin;
    if (!own) providers.requests.push(describe(request, Buffer.alloc(0), origin));
    const secureContext = own ? undefined : await authority.contextFor(target.replace(/^\[|\]?:\d+$/g, ''));
    socket.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    const plain = own || target.endsWith(':80');
    server.emit('connection', plain ? socket : new TLSSocket(socket, { isServer: true, secureContext }));
  }

  server.on('connection', (socket: Socket) => {
    if (sockets.has(socket)) return;
    sockets.add(socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket)));
  });
  server.on('request', (request, response) => serve(request, response).catch(() => response.destroy()));
  server.on('connect', (request, socket) => tunnel(request, socket).catch(() => socket.destroy()));
  return providers;
}

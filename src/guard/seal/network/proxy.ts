// The one way out of a boundary's network namespace: an HTTP proxy in the launcher, which asks the gate for each host.
import { createServer, type IncomingMessage, request, type Server, type ServerResponse } from 'node:http';
import type { LookupFunction } from 'node:net';
import type { Duplex } from 'node:stream';
import { messageOf } from '../../../base/errors.js';
import { authorityOf, type Endpoint } from '../../policy/hosts.js';
import type { ProxyChoice } from './corporate-proxy.js';
import { askProxy, connectThrough } from './proxy-client.js';
import { connectTo, joinStreams } from './tunnel.js';

/** With no `refusal` the host may be reached, at the addresses that `lookup` gives. */
export type Gate = (endpoint: Endpoint) => Promise<{ refusal?: string; lookup?: LookupFunction }>;

const MALFORMED = 'Cofferdam: this is a proxy. It takes CONNECT HOST:PORT, or a request for a whole http:// URL.';
/** Nothing else is judged or logged, so that the name which is allowed is the name which is looked up. */
const AUTHORITY = /^(?:([\w.-]{1,253})|\[([\da-f:.]{2,45})\]):(\d{1,5})$/;

function endpointOf(authority: string): Endpoint | undefined {
  const [, name, address, digits] = AUTHORITY.exec(authority.toLowerCase()) ?? [];
  const [host, port] = [name ?? address, Number(digits)];
  return host && port > 0 && port < 65_536 ? { host, port } : undefined;
}

/** Many programs show only the status line, so the reason stands there too. */
const asReason = (text: string): string => text.replace(/[^ -~]/g, '?');

const unreachable = (endpoint: Endpoint, error: unknown): string =>
  `Cofferdam allows ${authorityOf(endpoint)}, and could not reach it: ${messageOf(error)}`;

async function tunnel(gate: Gate, proxyFor: ProxyChoice, target: string, inside: Duplex): Promise<void> {
  const fail = (status: number, text: string): void => {
    const head = `HTTP/1.1 ${status} ${asReason(text)}\r\ncontent-length: ${Buffer.byteLength(text) + 1}`;
    inside.end(`${head}\r\ncontent-type: text/plain\r\nconnection: close\r\n\r\n${text}\n`, () => inside.destroy());
  };
  const endpoint = endpointOf(target);
  if (!endpoint) return fail(400, MALFORMED);
  try {
    const { refusal, lookup } = await gate(endpoint);
    if (refusal) return fail(403, refusal);
    const proxy = proxyFor(endpoint, false);
    const outside = await (proxy ? connectThrough(proxy, endpoint) : connectTo(endpoint, lookup));
    inside.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    joinStreams(inside, outside);
  } catch (error) {
    fail(502, unreachable(endpoint, error));
  }
}

async function relay(gate: Gate, proxyFor: ProxyChoice, asked: IncomingMessage, answer: ServerResponse): Promise<void> {
  const fail = (status: number, text: string): void => {
    if (answer.headersSent) answer.destroy();
    else answer.writeHead(status, asReason(text), { 'content-type': 'text/plain' }).end(`${text}\n`);
  };
  const url = asked.url?.startsWith('http://') && URL.canParse(asked.url) ? new URL(asked.url) : undefined;
  const endpoint = url && endpointOf(`${url.hostname}:${url.port || 80}`);
  if (!url || !endpoint) return fail(400, MALFORMED);
  try {
    const { refusal, lookup } = await gate(endpoint);
    if (refusal) return fail(403, refusal);
    const passed = Object.entries(asked.headers).filter(([name]) => !name.startsWith('proxy-'));
    const options = { method: asked.method, headers: { ...Object.fromEntries(passed), host: url.host } };
    const path = `${url.pathname}${url.search}`;
    const proxy = proxyFor(endpoint, true);
    const sent = proxy
      ? askProxy(proxy, { ...options, path: `${url.origin}${path}` })
      : request({ ...options, ...endpoint, path, lookup });
    sent.on('error', (error) => fail(502, unreachable(endpoint, error)));
    sent.on('response', (received) => {
      // Node reads statuses that it refuses to write.
      answer.writeHead(Math.max(received.statusCode ?? 502, 200), received.rawHeaders).flushHeaders();
      received.on('error', () => answer.destroy()).pipe(answer);
    });
    answer.on('close', () => sent.destroy());
    asked.pipe(sent);
  } catch (error) {
    fail(502, unreachable(endpoint, error));
  }
}

/** It listens nowhere. Give it sockets with `emit('connection')`. */
export function createProxy(gate: Gate, proxyFor: ProxyChoice): Server {
  return createServer({ requestTimeout: 0 }, (asked, answer) => relay(gate, proxyFor, asked, answer)).on(
    'connect',
    ({ url = '' }, inside, head) => {
      if (head.length > 0) inside.unshift(head);
      void tunnel(gate, proxyFor, url, inside);
    },
  );
}

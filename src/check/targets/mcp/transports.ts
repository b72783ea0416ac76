// The SDK's two transports, set up so that all that arrives is seen: also a reply that the client would drop.
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { joinChunks } from '../../../evidence/match/chunks.js';
import type { CallResult } from '../http/call-result.js';
import type { Caller } from '../http/caller.js';
import { headerOf, httpFailure } from '../http/messages.js';
import { fill, type Values } from '../template.js';
import type { McpServerConfig } from './config.js';

const KEPT_STDERR = 2000;

export interface Wire {
  transport: Transport;
  /** What has arrived since it was last emptied. */
  received: string[];
  /** Ends the session or the process. */
  end(): Promise<void>;
  /** Why the server is gone, in its own words. */
  lastWords?(): string;
}

/** A response that is no JSON-RPC answer. */
export class HttpFault extends Error {
  constructor(readonly result: CallResult) {
    super(httpFailure(result.response));
  }
}

/** Its requests go through `caller`, for the tenant's login, certificate and proxy. `sessionId` joins a session. */
export function httpWire(url: string, caller: Caller, sessionId?: string): Wire {
  const received: string[] = [];
  const closed = new AbortController();
  const send = async (_url: unknown, { method = 'GET', headers, body }: RequestInit = {}): Promise<Response> => {
    // A caller reads each response to its end, and the stream of notifications has none.
    if (method === 'GET') return new Response(null, { status: 405 });
    const template = { url, method, headers: Object.fromEntries(new Headers(headers)) };
    const signal = method === 'DELETE' ? AbortSignal.timeout(5000) : closed.signal;
    const result = await caller.call(template, signal, undefined, {
      url: caller.fill(template).url,
      body: typeof body === 'string' ? body : undefined,
    });
    const { response } = result;
    received.push(...result.searchable);
    if (httpFailure(response) !== undefined) throw new HttpFault(result);
    const kept = ['content-type', 'mcp-session-id'].map((name) => [name, headerOf(response, name) ?? '']);
    return new Response(response.text || null, { status: response.status, headers: Object.fromEntries(kept) });
  };
  const address = new URL(caller.fill({ url, method: 'POST' }).url);
  const transport = new StreamableHTTPClientTransport(address, { fetch: send, sessionId });
  return {
    transport,
    received,
    async end() {
      closed.abort();
      // A server need not let a client end its session, and a borrowed one is not ours to end.
      if (sessionId === undefined) await transport.terminateSession().catch(() => {});
      await transport.close();
    },
  };
}

export function stdioWire({ run = [], env = {}, cwd, maxReplyBytes }: McpServerConfig, values: Values): Wire {
  const [command = '', ...args] = run.map((part) => fill(part, values));
  const transport = new StdioClientTransport({
    command,
    args,
    env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, fill(value, values)])),
    cwd,
    stderr: 'pipe',
    maxBufferSize: maxReplyBytes,
  });
  const received: string[] = [];
  // The client calls a handler that was there before it, and then its own.
  transport.onmessage = (message) => received.push(JSON.stringify(message), ...joinChunks([message]));
  let stderr = '';
  transport.stderr?.on('data', (piece) => {
    stderr = `${stderr}${piece}`.slice(-KEPT_STDERR);
  });
  const lastWords = (): string => {
    const lines = stderr.trim().split('\n');
    return lines.find((line) => /^\w*Error\b/.test(line)) ?? lines.at(-1) ?? '';
  };
  return { transport, received, end: () => transport.close(), lastWords };
}

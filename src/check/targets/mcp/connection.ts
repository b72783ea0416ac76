import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { ErrorCode, McpError, type Result, ResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { messageOf } from '../../../base/errors.js';
import { valueAt } from '../http/pointer.js';
import { METHOD_NOT_FOUND, quoted, readsAsOutage, refusalOfError } from '../json-rpc.js';
import type { Answer } from '../surface.js';
import { HttpFault, type Wire } from './transports.js';

const RESOURCE_NOT_FOUND = -32002;
const MAX_PAGES = 200;
/** The check's own signal ends a request, and not the SDK's minute. */
const NO_TIMEOUT = 2 ** 31 - 1;

export interface Reply extends Answer {
  result?: Result | undefined;
  /** The server no longer knows the session. */
  expired?: boolean;
}

export function textsOf(result: Result | undefined): string[] {
  const parts = [result?.content, result?.contents].flat();
  return parts.map((part) => valueAt(part, '/text')).filter((text) => typeof text === 'string');
}

/** One client of one server. */
export class Connection {
  readonly #client = new Client({ name: 'cofferdam', version: '1' });
  /** Whether the server has ended it, as a process that exits. */
  isLost = false;

  constructor(private readonly wire: Wire) {
    this.#client.onclose = () => {
      this.isLost = true;
    };
  }

  get sessionId(): string | undefined {
    return this.wire.transport.sessionId;
  }

  get protocolVersion(): string | undefined {
    return Reflect.get(this.wire.transport, 'protocolVersion');
  }

  offers(capability: 'tools' | 'resources'): boolean {
    return this.#client.getServerCapabilities()?.[capability] !== undefined;
  }

  open(signal: AbortSignal): Promise<Reply> {
    return this.#reply(signal, async (options) => void (await this.#client.connect(this.wire.transport, options)));
  }

  async request(method: string, params: Record<string, unknown>, signal: AbortSignal): Promise<Reply> {
    const reply = await this.#reply(signal, (options) =>
      this.#client.request({ method, params }, ResultSchema, options),
    );
    if (reply.result?.isError !== true) return reply;
    const words = textsOf(reply.result).join(' ');
    const refusal = readsAsOutage(words) ? undefined : 'denied';
    return { ...reply, failure: `the tool reports an error: ${quoted(words)}`, refusal };
  }

  /** Every page of `tools/list` or `resources/list`. */
  async list(kind: 'tools' | 'resources', signal: AbortSignal): Promise<Reply & { entries: unknown[] }> {
    const [texts, entries]: [string[], unknown[]] = [[], []];
    let cursor: unknown;
    for (let page = 0; page < MAX_PAGES; page++) {
      const reply = await this.request(`${kind}/list`, cursor ? { cursor } : {}, signal);
      texts.push(...reply.texts);
      entries.push(...[reply.result?.[kind] ?? []].flat());
      cursor = reply.result?.nextCursor;
      if (!cursor) return { ...reply, ...(page > 0 && { refusal: undefined }), texts, entries };
    }
    return { texts, entries, failure: `${kind}/list has more than ${MAX_PAGES} pages` };
  }

  close(): Promise<void> {
    return this.wire.end();
  }

  async #reply(
    signal: AbortSignal,
    ask: (options: { signal: AbortSignal; timeout: number }) => Promise<Result | undefined>,
  ): Promise<Reply> {
    // The SDK never takes its listener off a signal, and would later cancel a request that is long done.
    const request = new AbortController();
    const abort = (): void => request.abort(signal.reason);
    signal.addEventListener('abort', abort);
    if (signal.aborted) abort();
    const outcome = await ask({ signal: request.signal, timeout: NO_TIMEOUT }).then(
      (result) => ({ result }),
      (error: unknown) => (signal.aborted ? { failure: 'the server did not answer' } : this.#faultOf(error)),
    );
    signal.removeEventListener('abort', abort);
    return { texts: this.wire.received.splice(0), ...outcome };
  }

  #faultOf(error: unknown): Omit<Reply, 'texts'> {
    if (error instanceof HttpFault) {
      const { response, request, refusal } = error.result;
      const expired = response.status === 404 && 'mcp-session-id' in request.headers;
      return { failure: error.message, refusal, expired };
    }
    const failure = quoted(messageOf(error));
    if (!(error instanceof McpError)) return { failure };
    if (this.isLost && error.code === ErrorCode.ConnectionClosed) {
      return { failure: `the server ended: ${quoted(this.wire.lastWords?.() || 'it gave no reason')}` };
    }
    const refusal = refusalOfError(error.code, error.message, RESOURCE_NOT_FOUND);
    return { failure, refusal, notOffered: error.code === METHOD_NOT_FOUND };
  }
}

import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../base/errors.js';
import { type ConnectionOptions, Connections } from './connections.js';
import type { Cookies } from './cookies.js';
import { type HttpRequest, type HttpResponse, namedWait } from './messages.js';
import { sendOnce } from './send-once.js';
import { type Handshake, openSocket } from './socket.js';

const OUTAGE_STATUSES = [502, 503, 504, 529];
const MAX_OUTAGE_RETRIES = 2;
/** A server that names a wait, and then refuses again this often, is not going to relent. */
const MAX_NAMED_WAITS = 5;
const BACKOFF_MS = { first: 100, longest: 10_000 };

/** How long to wait before another try, if there is to be one. A 429 that names no wait has no limit of tries. */
function retryDelay(response: HttpResponse, earlier: HttpResponse[]): number | undefined {
  const named = namedWait(response);
  if (response.status === 429) {
    const namedBefore = earlier.filter((each) => namedWait(each) !== undefined).length;
    if (named !== undefined && namedBefore >= MAX_NAMED_WAITS) return undefined;
  } else {
    const outagesBefore = earlier.filter(({ status }) => status !== 429).length;
    if (!OUTAGE_STATUSES.includes(response.status) || outagesBefore >= MAX_OUTAGE_RETRIES) return undefined;
  }
  return named ?? Math.min(BACKOFF_MS.first * 2 ** earlier.length, BACKOFF_MS.longest);
}

export interface HttpClientOptions extends ConnectionOptions {
  maxReplyBytes: number;
}

/** Sends finished requests. It follows no redirect. */
export class HttpClient {
  readonly #connections: Connections;
  readonly #maxReplyBytes: number;

  constructor(options: HttpClientOptions) {
    this.#connections = new Connections(options);
    this.#maxReplyBytes = options.maxReplyBytes;
  }

  /**
   * Waits out a rate limit or a passing outage, until `signal` aborts. The responses that were `retried` come back too,
   * to be searched. Rejects only if no response came at all.
   */
  async send(
    request: HttpRequest,
    signal: AbortSignal,
    cookies?: Cookies,
  ): Promise<{ response: HttpResponse; retried: HttpResponse[] }> {
    const retried: HttpResponse[] = [];
    for (;;) {
      let response: HttpResponse;
      try {
        response = await sendOnce(this.#connections, cookies?.addTo(request) ?? request, this.#maxReplyBytes, signal);
      } catch (error) {
        if (retried.length === 0) throw error;
        return { response: { status: 0, headers: {}, envelope: '', text: '', incomplete: messageOf(error) }, retried };
      }
      cookies?.keepFrom(response, request.url);
      const delay = retryDelay(response, retried);
      const waited = delay !== undefined && (await sleep(delay, true, { signal }).catch(() => false));
      if (!waited) return { response, retried };
      retried.push(response);
    }
  }

  connect(request: HttpRequest, protocols: string[], signal: AbortSignal): Promise<Handshake> {
    return openSocket(this.#connections, request, protocols, this.#maxReplyBytes, signal);
  }

  /** Ends every connection, also those in use. */
  close(): Promise<void> {
    return this.#connections.close();
  }
}

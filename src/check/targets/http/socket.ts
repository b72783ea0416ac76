// One WebSocket, through the same proxy and TLS settings as any request.
import { EventEmitter, once } from 'node:events';
import type { Duplex } from 'node:stream';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { type Dispatcher, WebSocket } from 'undici';
import type { Connections } from './connections.js';
import type { HttpRequest, HttpResponse } from './messages.js';
import { ResponseReader } from './response-reader.js';
import { headersToSend, noResponse } from './send-once.js';

const LINGER_MS = 50;
const CLOSE_MS = 1000;

/** Keeps what arrives until it is taken, also between turns. */
export class Socket {
  /** Set once the connection has ended. `overLimit` if we ended it, for more than `maxBytes` that nobody took. */
  ended: { code: number; reason: string; overLimit?: boolean } | undefined;
  readonly #changes = new EventEmitter();
  #messages: string[] = [];
  #bytes = 0;

  constructor(
    private readonly webSocket: WebSocket,
    private readonly connection: Duplex,
    maxBytes: number,
  ) {
    webSocket.binaryType = 'arraybuffer';
    webSocket.addEventListener('message', ({ data }) => {
      if (this.ended) return;
      const text = typeof data === 'string' ? data : Buffer.from(data).toString();
      this.#messages.push(text.slice(0, maxBytes));
      this.#bytes += Buffer.byteLength(text) || 1;
      if (this.#bytes > maxBytes) this.hangUp({ overLimit: true });
      this.#changes.emit('change');
    });
    webSocket.addEventListener('close', ({ code, reason }) => {
      this.ended ??= { code, reason };
      this.#changes.emit('change');
    });
  }

  get messages(): readonly string[] {
    return this.#messages;
  }

  take(): string[] {
    this.#bytes = 0;
    return this.#messages.splice(0);
  }

  send(text: string): void {
    this.webSocket.send(text);
  }

  /** Resolves to true at the next message or the end, and to false after `ms` or an abort. */
  async changed(signal: AbortSignal | undefined, ms?: number): Promise<boolean> {
    const late = new AbortController();
    const stop = (): void => late.abort();
    const timer = ms === undefined ? undefined : setTimeout(stop, ms);
    signal?.addEventListener('abort', stop);
    if (signal?.aborted) stop();
    const changed = await once(this.#changes, 'change', { signal: late.signal }).then(Boolean, () => false);
    clearTimeout(timer);
    signal?.removeEventListener('abort', stop);
    return changed;
  }

  async close(): Promise<void> {
    // A closing WebSocket drops the messages that are still on their way, so they get a moment to arrive and be read.
    if (!this.ended) await sleep(LINGER_MS).then(() => nextTurn());
    this.webSocket.close(1000);
    const late = AbortSignal.timeout(CLOSE_MS);
    while (!this.ended && (await this.changed(late)));
    this.hangUp();
  }

  hangUp({ overLimit = false } = {}): void {
    this.ended ??= { code: 1006, reason: '', overLimit };
    this.connection.destroy();
  }
}

export interface Handshake {
  response: HttpResponse;
  socket?: Socket;
}

/** Rejects only if no response came. */
export function openSocket(
  connections: Connections,
  request: HttpRequest,
  protocols: string[],
  maxBytes: number,
  signal: AbortSignal,
): Promise<Handshake> {
  signal.throwIfAborted();
  const url = new URL(request.url);
  const { promise, resolve, reject } = settleable<Handshake>();
  let upgraded: { response: HttpResponse; connection: Duplex } | undefined;
  let reader: ResponseReader | undefined;

  // The WebSocket API hides the handshake's response, which holds cookies, and tells a refusal from a fault.
  const watchHandshake: Dispatcher.DispatcherComposeInterceptor = (dispatch) => (options, handler) =>
    dispatch(options, {
      onRequestStart: (controller, context) => handler.onRequestStart?.(controller, context),
      onRequestUpgrade(controller, status, headers, connection) {
        new ResponseReader({ status, headers, statusText: '' }, maxBytes, (response) => {
          upgraded = { response, connection };
        }).end();
        handler.onRequestUpgrade?.(controller, status, headers, connection);
      },
      onResponseStart(controller, status, headers, statusText = '') {
        if (status < 200) return;
        reader = new ResponseReader({ status, headers, statusText }, maxBytes, (response) => {
          resolve({ response });
          controller.abort(new Error('it was answered'));
          webSocket.close();
        });
      },
      onResponseData: (_, chunk) => reader?.write(chunk),
      onResponseEnd: (_, trailers) => reader?.end(trailers),
      onResponseError(controller, error) {
        if (reader) reader.breakOff('the connection broke before the reply ended');
        else reject(noResponse(url, error));
        handler.onResponseError?.(controller, error);
      },
    });

  const webSocket = new WebSocket(url.origin + url.pathname + url.search, {
    protocols,
    headers: headersToSend(url, request),
    dispatcher: connections.dispatcherFor(url).compose(watchHandshake),
  });
  const giveUp = (why: string): void => {
    reject(new Error(`${url.origin} opened no WebSocket (${why})`));
    webSocket.close();
    upgraded?.connection.destroy();
  };
  const onAbort = (): void => giveUp('it was stopped');
  const onError = (): void => {
    if (!reader) giveUp('its handshake was not valid; check `target.socket.protocols`');
  };
  signal.addEventListener('abort', onAbort);
  webSocket.addEventListener('error', onError);
  webSocket.addEventListener('open', () => {
    webSocket.removeEventListener('error', onError);
    if (upgraded)
      resolve({ response: upgraded.response, socket: new Socket(webSocket, upgraded.connection, maxBytes) });
  });
  return promise.finally(() => signal.removeEventListener('abort', onAbort));
}

/** `Promise.withResolvers`, which Node 20 lacks. */
function settleable<Value>(): { promise: Promise<Value>; resolve(value: Value): void; reject(error: Error): void } {
  let settle = { resolve: (_value: Value): void => {}, reject: (_error: Error): void => {} };
  const promise = new Promise<Value>((resolve, reject) => {
    settle = { resolve, reject };
  });
  return { promise, ...settle };
}

import { unescape as unescapeUrl } from 'node:querystring';
import type { Dispatcher } from 'undici';
import { codeOf } from '../../../base/errors.js';
import { connectionAdvice } from './advice.js';
import type { Connections } from './connections.js';
import type { HttpRequest, HttpResponse } from './messages.js';
import { ResponseReader } from './response-reader.js';

export function headersToSend(url: URL, request: HttpRequest): Record<string, string> {
  // A length that was pasted into the config is that of another body.
  const { 'content-length': _, ...headers } = request.headers;
  if (url.username || url.password) {
    const login = `${unescapeUrl(url.username)}:${unescapeUrl(url.password)}`;
    headers.authorization ??= `Basic ${Buffer.from(login).toString('base64')}`;
  }
  return headers;
}

function dispatchOptions(url: URL, request: HttpRequest): Dispatcher.DispatchOptions {
  const headers = headersToSend(url, request);
  return { origin: url.origin, path: url.pathname + url.search, method: request.method, headers, body: request.body };
}

/** A system's code says more than its message, and undici's message more than its code. */
function causeOf(error: Error): string {
  const code = codeOf(error);
  return code === undefined || code.startsWith('UND_') ? error.message : code;
}

export function noResponse(url: URL, error: Error): Error {
  return new Error(`${url.origin} gave no response (${causeOf(error)})${connectionAdvice(codeOf(error))}`);
}

/**
 * Sends a request exactly once: a server that drops the connection may have acted on it.
 * Rejects only if no response began. A body that was cut short comes back as far as it got.
 */
export function sendOnce(
  connections: Connections,
  request: HttpRequest,
  maxBytes: number,
  signal: AbortSignal,
): Promise<HttpResponse> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const url = new URL(request.url);
    const dispatcher = connections.dispatcherFor(url);
    let inFlight: Dispatcher.DispatchController | undefined;
    let reader: ResponseReader | undefined;

    const hangUp = (): void => inFlight?.abort(new Error('it was stopped'));
    const onError = (error: Error): void => {
      inFlight = undefined;
      signal.removeEventListener('abort', onAbort);
      if (reader) reader.breakOff('the connection broke before the reply ended');
      else reject(noResponse(url, error));
    };
    // A request that still waits for its connection cannot be aborted yet, but nobody has to wait with it.
    const onAbort = (): void => (inFlight ? hangUp() : onError(new Error('it was stopped')));
    signal.addEventListener('abort', onAbort);

    dispatcher.dispatch(dispatchOptions(url, request), {
      onRequestStart(controller) {
        inFlight = controller;
        if (signal.aborted) hangUp();
      },
      onResponseStart(_, status, headers, statusText = '') {
        if (status < 200) return;
        reader = new ResponseReader({ status, headers, statusText }, maxBytes, (response) => {
          resolve(response);
          hangUp();
        });
      },
      onResponseData: (_, chunk) => reader?.write(chunk),
      onResponseEnd(_, trailers) {
        inFlight = undefined;
        signal.removeEventListener('abort', onAbort);
        reader?.end(trailers);
      },
      onResponseError: (_, error) => onError(error),
    });
  });
}

import type { HttpBindings } from '@hono/node-server';
import type { MiddlewareHandler } from 'hono';
import { credentialOf, errorResponse } from './wire.js';

export interface Fault {
  /** Matched against the method and path, such as `POST /v1/sessions`. */
  on: RegExp;
  /** Whose requests: those with the API key, or those of workers. The default is both. */
  from?: 'client' | 'worker';
  /** Matching requests to let through first. */
  after?: number;
  /** The default is once. */
  times?: number;
  /** An HTTP status in place of the answer; or the request takes effect and its answer is lost, or replaced by a 500. */
  does: number | 'lose-response' | 'fail-after-effect';
}

/** Faults of the event stream that a client with the API key reads. */
export interface StreamFaults {
  /** Closes each connection cleanly after this many events. */
  closeAfter?: number;
  /** Keeps it open then, and silent. */
  hang?: boolean;
  /** Sends each event twice, and the whole history again on each connection. */
  repeat?: boolean;
}

/** Applies the first fault that is due. The list may be changed while the server runs. */
export function injectFaults(faults: Fault[], apiKey: string): MiddlewareHandler<{ Bindings: HttpBindings }> {
  const seen = new WeakMap<Fault, number>();
  return async (context, next) => {
    const from = credentialOf(context) === apiKey ? 'client' : 'worker';
    const fault = faults.find((each) => {
      if (!each.on.test(`${context.req.method} ${context.req.path}`) || (each.from ?? from) !== from) return false;
      const index = (seen.get(each) ?? 0) - (each.after ?? 0);
      seen.set(each, (seen.get(each) ?? 0) + 1);
      return index >= 0 && index < (each.times ?? 1);
    });
    if (typeof fault?.does === 'number') {
      const response = errorResponse(fault.does, 'An injected fault.');
      if (fault.does === 429) response.headers.set('retry-after', '1');
      return response;
    }
    await next();
    if (fault?.does === 'lose-response') context.env.incoming.socket.destroy();
    if (fault?.does === 'fail-after-effect') context.res = errorResponse(500, 'An injected fault.');
    return undefined;
  };
}

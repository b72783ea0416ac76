import { setTimeout as sleep } from 'node:timers/promises';
import type { HttpBindings } from '@hono/node-server';
import type { MiddlewareHandler } from 'hono';
import { sessionOf, streamFrame } from '../../../src/demo/control-plane/session-routes.js';
import type { ControlPlaneState } from '../../../src/demo/control-plane/state.js';
import { credentialOf, errorResponse } from '../../../src/demo/control-plane/wire.js';

export interface Fault {
  /** Matched against the method and path, such as `POST /v1/sessions`. */
  on: RegExp;
  /** Whose requests: those with the API key, or those of workers. The default is both. */
  from?: 'client' | 'worker';
  /** Matching requests to let through first. */
  after?: number;
  /** The default is once. */
  times?: number;
  /**
   * An HTTP status or a proxy's page in place of the answer; or the request takes effect and its answer is lost, or
   * replaced by a 500; or it waits, and takes effect only if its sender is still there.
   */
  does: number | 'html-404' | { waitsMs: number } | 'lose-response' | 'fail-after-effect';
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
    if (typeof fault?.does === 'object') {
      await sleep(fault.does.waitsMs);
      if (context.env.incoming.socket.destroyed) return errorResponse(500, 'Nobody is waiting for this.');
    }
    if (fault?.does === 'html-404') return context.html('<html><h1>404 Not Found</h1></html>', 404);
    await next();
    if (fault?.does === 'lose-response') context.env.incoming.socket.destroy();
    if (fault?.does === 'fail-after-effect') context.res = errorResponse(500, 'An injected fault.');
    return undefined;
  };
}

/** Spoils the event streams of the client, and leaves those of workers whole. */
export function spoilStream(state: ControlPlaneState, faults: StreamFaults): MiddlewareHandler {
  return async (context, next) => {
    if (credentialOf(context) !== state.apiKey) return next();
    const history = sessionOf(context, state).events.map((event) => streamFrame(event.type, event));
    await next();
    const { closeAfter = Infinity, hang, repeat } = faults;
    // The ping comes first, and is not counted.
    let events = -1;
    const spoil = new TransformStream({
      transform(frame, controller) {
        if (++events > closeAfter) return;
        controller.enqueue(frame);
        if (repeat) for (const again of events === 0 ? history : [frame]) controller.enqueue(again);
        if (events === closeAfter && !hang) controller.terminate();
      },
      // A stream that hangs does not even end with its session.
      flush: () => (hang && events >= closeAfter ? new Promise(() => {}) : undefined),
    });
    context.res = new Response(context.res.body?.pipeThrough(spoil), context.res);
  };
}

/** The service's limit on the routes of environments, for the requests that carry the API key. */
export function limitEnvironmentRate(apiKey: string, perMinute = 60): MiddlewareHandler {
  let times: number[] = [];
  return async (context, next) => {
    if (credentialOf(context) !== apiKey) return next();
    times = [...times.filter((time) => performance.now() - time < 60_000), performance.now()];
    return times.length > perMinute ? errorResponse(429, 'Too many requests.') : next();
  };
}

/** Lowers the `limit` of every list. */
export function shortenPages(pageSize: number): MiddlewareHandler {
  return ({ req }, next) => {
    const url = new URL(req.url);
    url.searchParams.set('limit', String(Math.min(Number(req.query('limit') ?? pageSize), pageSize)));
    req.raw = new Request(url, { headers: req.raw.headers, signal: req.raw.signal });
    return next();
  };
}

/** Hands out work items with no secret of their own. */
export const dropWorkSecret: MiddlewareHandler = async (context, next) => {
  await next();
  if (!context.res.ok) return;
  const item = await context.res.json();
  context.res = Response.json(item && { ...item, secret: null });
};

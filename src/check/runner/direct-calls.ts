// Calls to a target outside any session, under the run's limits.
import { CofferdamError, messageOf } from '../../base/errors.js';
import type { DirectCalls } from '../probes/probe.js';
import { TimedOut, withDeadline } from './deadline.js';
import type { RunResources } from './watched-session.js';

const TIDY_SECONDS = 30;
/** After Ctrl-C a write gets this long to say what it made, so that this can be deleted. */
const LAST_WRITE_MS = 5000;

function delayed(signal: AbortSignal, ms: number): { signal: AbortSignal; release(): void } {
  const controller = new AbortController();
  const onAbort = (): void => void setTimeout(() => controller.abort(), ms).unref();
  if (signal.aborted) controller.abort();
  signal.addEventListener('abort', onAbort);
  return { signal: controller.signal, release: () => signal.removeEventListener('abort', onAbort) };
}

export function directCalls({ limiter, clock, earlyStop, timeout, registry, redact }: RunResources): DirectCalls {
  return {
    redact,
    find: (texts) => registry.find(texts),
    canary: (tenant) => registry.issueForItem(tenant),
    call: (kind, work) =>
      limiter.use(async () => {
        const startedAt = performance.now();
        const stop = delayed(earlyStop.signal, kind === 'write' ? LAST_WRITE_MS : 0);
        const { result, error, stopped } = await (kind === 'tidy'
          ? withDeadline(Math.min(timeout, TIDY_SECONDS), [], work)
          : clock.run([stop.signal], work));
        stop.release();
        const timedOut = stopped instanceof TimedOut;
        if (error instanceof CofferdamError && !stopped) earlyStop.crashed(error);
        else if (timedOut && kind !== 'tidy') earlyStop.failed(stopped.message, startedAt);
        else earlyStop.succeeded();
        const cause = stopped ?? error;
        return { result, error, timedOut, failure: cause ? messageOf(cause) || 'it gave no cause' : undefined };
      }),
  };
}

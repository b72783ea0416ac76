/** How long work gets, once it is told to stop, to hand over what it has. */
const GRACE_MS = 2000;

export class TimedOut extends Error {}

/**
 * Runs work under a time limit and some signals, and returns even if the work ignores them. Work that stops when told
 * may still resolve, with the part of a reply that did arrive.
 */
export function withDeadline<Result>(
  seconds: number,
  signals: readonly (AbortSignal | undefined)[],
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<{ result?: Result; error?: unknown; stopped?: Error }> {
  const interrupted = (): Error => new Error('it was stopped');
  if (signals.some((signal) => signal?.aborted)) return Promise.resolve({ stopped: interrupted() });
  return new Promise((resolve) => {
    const controller = new AbortController();
    let stopped: Error | undefined;
    const end = (ending: { result?: Result; error?: unknown }): void => {
      clearTimeout(timer);
      for (const signal of signals) signal?.removeEventListener('abort', interrupt);
      resolve({ ...ending, stopped });
    };
    const stop = (reason: Error): void => {
      if (stopped) return;
      stopped = reason;
      clearTimeout(timer);
      timer = setTimeout(end, GRACE_MS, {});
      controller.abort(reason);
    };
    const interrupt = (): void => stop(interrupted());
    let timer = setTimeout(() => stop(new TimedOut(`no answer within ${seconds} s`)), seconds * 1000);
    for (const signal of signals) signal?.addEventListener('abort', interrupt);
    (async () => work(controller.signal))().then(
      (result) => end({ result }),
      (error: unknown) => end({ error: error ?? new Error('it failed and gave no cause') }),
    );
  });
}

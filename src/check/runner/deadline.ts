/** How long work gets, once it is told to stop, to hand over what it has. */
const GRACE_MS = 2000;

export class TimedOut extends Error {}

export interface Ending<Result> {
  result?: Result;
  error?: unknown;
  /** Why the work was told to stop, if it was. */
  stopped?: Error;
}

/**
 * Runs work under a time limit and some signals, and returns even if the work ignores them. Work that stops when told
 * may still resolve, with the part of a reply that did arrive. With no `seconds`, a signal that aborts with
 * `TimedOut` keeps the time.
 */
export function withDeadline<Result>(
  seconds: number | undefined,
  signals: readonly (AbortSignal | undefined)[],
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Ending<Result>> {
  const interrupted = (): Error =>
    signals.map((signal) => signal?.reason).find((reason) => reason instanceof TimedOut) ?? new Error('it was stopped');
  if (signals.some((signal) => signal?.aborted)) return Promise.resolve({ stopped: interrupted() });
  return new Promise((resolve) => {
    const controller = new AbortController();
    let stopped: Error | undefined;
    const end = (ending: Ending<Result>): void => {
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
    const timeOut = (): void => stop(new TimedOut(`no answer within ${seconds} s`));
    let timer = seconds === undefined ? undefined : setTimeout(timeOut, seconds * 1000);
    for (const signal of signals) signal?.addEventListener('abort', interrupt);
    (async () => work(controller.signal))().then(
      (result) => end({ result }),
      (error: unknown) => end({ error: error ?? new Error('it failed and gave no cause') }),
    );
  });
}

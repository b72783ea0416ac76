import { EXIT, messageOf } from '../base/errors.js';

/**
 * A module target runs in this process. While it does, its logging stays off stdout, and neither its crash nor its
 * `process.exit` gets to choose our exit status, where 1 would mean "leaked" and 0 "isolated".
 */
export async function hostUserCode<Result>(
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const stop = new AbortController();
  signal?.addEventListener('abort', () => stop.abort());
  const { write } = process.stdout;
  const onExit = (): void => {
    console.error('cofferdam: the process was ended before the check had a verdict.');
    process.exitCode = EXIT.inconclusive;
  };
  process.stdout.write = process.stderr.write.bind(process.stderr);
  // It stays for the life of the process, since the module's timers do too.
  process.on('uncaughtException', (error) => stop.abort(`The target crashed: ${messageOf(error)}`));
  process.on('exit', onExit);
  try {
    return await work(stop.signal);
  } finally {
    process.stdout.write = write;
    process.off('exit', onExit);
  }
}

/** A module target may hold a connection open, which must not keep the command from ending. */
export function leaveSoon(): void {
  setTimeout(() => process.stdout.write('', () => process.exit()), 100).unref();
}

import type { OnProgress } from '../base/progress.js';
import { oneLine } from '../base/text.js';
import type { RunRecord } from '../evidence/record.js';
import { exitStatusOf } from '../evidence/verdict.js';
import { renderTerminal } from '../report/terminal.js';

export interface OutputOptions {
  json?: boolean;
  out?: string;
}

/** Runs work that yields a record: shows its progress, stops it on Ctrl-C, prints it, and sets the exit status. */
export async function produceRecord(
  options: OutputOptions,
  work: (run: { signal: AbortSignal; onProgress: OnProgress }) => Promise<RunRecord>,
): Promise<RunRecord> {
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  process.on('SIGINT', abort).on('SIGTERM', abort).on('SIGHUP', abort);
  try {
    const record = await work({ signal: stop.signal, onProgress: ({ label }) => console.error(oneLine(label)) });
    process.stdout.write(options.json ? `${JSON.stringify(record, null, 2)}\n` : renderTerminal(record));
    process.exitCode = exitStatusOf(record);
    return record;
  } finally {
    process.off('SIGINT', abort).off('SIGTERM', abort).off('SIGHUP', abort);
  }
}

import { CofferdamError, EXIT, messageOf } from '../base/errors.js';
import type { OnProgress } from '../base/progress.js';
import { oneLine } from '../base/text.js';
import type { RunRecord } from '../evidence/record.js';
import { redact, redactor, secretsIn } from '../evidence/redact.js';
import { exitStatusOf } from '../evidence/verdict.js';
import { renderJson } from '../report/json.js';
import { lookOf } from '../report/terminal/look.js';
import { renderTerminal } from '../report/terminal.js';
import { prepareOutFolder, writeOutFolder } from './out-folder.js';
import { print } from './print.js';
import { showProgress } from './progress.js';

export interface OutputOptions {
  json?: boolean;
  out?: string;
}

type Work = (run: { signal: AbortSignal; onProgress: OnProgress }) => Promise<RunRecord>;

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * Runs work that yields a record: shows its progress, stops it on Ctrl-C, prints and saves the record, and sets the
 * exit status. Credentials in the environment are masked here; the work masks those that only it knows.
 */
export async function produceRecord(options: OutputOptions, work: Work): Promise<RunRecord> {
  if (options.out !== undefined) prepareOutFolder(options.out);
  const secrets = secretsIn(process.env);
  const record = redact(await watch(work, redactor(secrets)), secrets);
  process.exitCode = exitStatusOf(record);
  print(options.json ? renderJson(record) : renderTerminal(record, lookOf(process.stdout, process.env)));
  if (options.out !== undefined) await save(options.out, record);
  return record;
}

async function watch(work: Work, clean: (text: string) => string): Promise<RunRecord> {
  const progress = showProgress(process.stderr, process.env);
  const stop = new AbortController();
  const abort = (signal: NodeJS.Signals): void => {
    if (signal !== 'SIGHUP') progress.say(stop.signal.aborted ? 'Still cleaning up.' : 'Stopping, and cleaning up.');
    stop.abort();
  };
  for (const signal of STOP_SIGNALS) process.on(signal, abort);
  try {
    return await work({
      signal: stop.signal,
      onProgress: (step) => progress.update({ ...step, label: clean(step.label) }),
    });
  } catch (error) {
    if (error instanceof CofferdamError)
      throw new CofferdamError(clean(error.message), clean(error.hint), error.exitStatus);
    throw new Error(clean(messageOf(error)));
  } finally {
    progress.end();
    for (const signal of STOP_SIGNALS) process.off(signal, abort);
  }
}

async function save(folder: string, record: RunRecord): Promise<void> {
  try {
    const names = await writeOutFolder(folder, record);
    console.error(oneLine(`Wrote ${names.join(', ')} in ${folder}`));
  } catch (error) {
    throw new CofferdamError(
      `The result is above, but its reports could not be written to "${folder}": ${messageOf(error)}.`,
      'Free some space or choose another --out folder, and run again.',
      exitStatusOf(record) === EXIT.leaked ? EXIT.leaked : EXIT.inconclusive,
    );
  }
}

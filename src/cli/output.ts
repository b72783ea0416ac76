import { CofferdamError, EXIT, messageOf } from '../base/errors.js';
import type { OnProgress } from '../base/progress.js';
import { oneLine } from '../base/text.js';
import type { RunRecord } from '../evidence/record.js';
import { redact, redactor, secretsIn } from '../evidence/redact.js';
import { tryKey } from '../evidence/signature.js';
import { exitStatusOf } from '../evidence/verdict.js';
import { jsonPartsOf } from '../report/json.js';
import { displayOf } from '../report/terminal/display.js';
import { renderTerminal } from '../report/terminal.js';
import { prepareOutFolder, signOutFolder, writeOutFolder } from './out-folder.js';
import { print, printParts } from './print.js';
import { showProgress } from './progress.js';

export interface OutputOptions {
  verbose?: boolean;
  json?: boolean;
  out?: string;
  sign?: string;
}

interface Run {
  signal: AbortSignal;
  onProgress: OnProgress;
  onWarning(warning: string): void;
}

type Work = (run: Run) => Promise<RunRecord>;

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * Runs work that yields a record: shows its progress, stops it on Ctrl-C, prints and saves the record, and sets the
 * exit status. Credentials in the environment are masked here; the work masks those that only it knows.
 * `draw` takes the place of the terminal report, for a run that is one part of a short page.
 */
export async function produceRecord(
  options: OutputOptions,
  work: Work,
  draw?: (record: RunRecord) => string,
): Promise<RunRecord> {
  prepareOutput(options);
  const secrets = secretsIn(process.env);
  const record = redact(await watch(work, redactor(secrets), draw !== undefined && !process.stderr.isTTY), secrets);
  process.exitCode = exitStatusOf(record);
  try {
    if (options.json) await printParts(jsonPartsOf(record));
    else print(draw?.(record) ?? renderTerminal(record, displayOf(process.stdout, process.env), options));
  } finally {
    if (options.out !== undefined) await save(options.out, record, options.sign);
  }
  return record;
}

function prepareOutput({ out, sign }: OutputOptions): void {
  if (sign !== undefined && out === undefined) {
    throw new CofferdamError('--sign puts a signature beside the saved record, and none is saved.', 'Add --out DIR.');
  }
  if (sign !== undefined) tryKey(sign);
  if (out !== undefined) prepareOutFolder(out);
}

async function watch(work: Work, clean: (text: string) => string, quiet: boolean): Promise<RunRecord> {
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
      onWarning: (warning) => progress.say(`Warning: ${oneLine(clean(warning))}`),
      onProgress: (step) => {
        if (!quiet) progress.update({ ...step, label: clean(step.label) });
      },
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

async function save(folder: string, record: RunRecord, key: string | undefined): Promise<void> {
  const failure = (cause: string, hint: string): CofferdamError =>
    new CofferdamError(cause, hint, exitStatusOf(record) === EXIT.leaked ? EXIT.leaked : EXIT.inconclusive);
  const names = await writeOutFolder(folder, record).catch((error: unknown) => {
    throw failure(
      `The result is above, but its reports could not be written to "${folder}": ${messageOf(error)}.`,
      'Free some space or choose another --out folder, and run again.',
    );
  });
  try {
    if (key !== undefined) names.push(signOutFolder(folder, record, key));
  } catch (error) {
    throw failure(
      `The reports are in "${folder}", but the record is not signed. ${messageOf(error)}`,
      'Sign it there with `ssh-keygen -Y sign -n cofferdam -f KEY record.json`.',
    );
  }
  console.error(oneLine(`Wrote ${names.join(', ')} in ${folder}`));
}

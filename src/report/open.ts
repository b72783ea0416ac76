import { CofferdamError } from '../base/errors.js';
import type { RunRecord } from '../evidence/record.js';
import { readRecord, type SignatureCheck } from '../evidence/record-file.js';
import { redact, secretsIn } from '../evidence/redact.js';
import { changesBetween } from './changes.js';
import { FORMATS } from './formats.js';
import { displayOf } from './terminal/display.js';
import { renderTerminal } from './terminal.js';

interface Request {
  format: keyof typeof FORMATS | 'text';
  against: string | undefined;
  verbose?: boolean | undefined;
  signatures?: SignatureCheck;
  stream: Parameters<typeof displayOf>[0];
  env: NodeJS.ProcessEnv;
}

/** Draws a saved record. It is masked once more, because any program may have written it. */
export async function openReport(path: string, request: Request): Promise<string> {
  const { format, against, verbose, signatures, stream, env } = request;
  const read = async (file: string): Promise<RunRecord> => redact(await readRecord(file, signatures), secretsIn(env));
  const record = await read(path);
  const old = against === undefined ? undefined : await read(against);
  if (old && old.kind !== record.kind) {
    throw new CofferdamError(
      `${path} is a record of ${record.kind} and ${against} one of ${old.kind}, so they cannot be compared.`,
      `Give --against an older record of ${record.kind}.`,
    );
  }
  const changes = old && changesBetween(old, record);
  return format === 'text'
    ? renderTerminal(record, displayOf(stream, env), { verbose, changes })
    : FORMATS[format](record, changes);
}

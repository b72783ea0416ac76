import { fstatSync, writeFileSync } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { CofferdamError, EXIT, messageOf } from '../base/errors.js';

const ignore = (): void => {};

/** Writes to stdout. A reader that leaves early, such as `head`, does not change the exit status. */
export function print(text: string): void {
  if (printsToFile()) {
    printToFile(text);
    return;
  }
  process.stdout.once('error', ignore).write(text, (error) => error || process.stdout.off('error', ignore));
}

/** As `print`, and takes each part only once the reader has room for it. */
export async function printParts(parts: Iterable<string>): Promise<void> {
  if (printsToFile()) {
    for (const part of parts) printToFile(part);
    return;
  }
  process.stdout.on('error', ignore);
  await pipeline(parts, process.stdout, { end: false }).catch(ignore);
}

function printsToFile(): boolean {
  const output = fstatSync(process.stdout.fd);
  return output.isFile() || (output.isCharacterDevice() && !process.stdout.isTTY);
}

/** Node's own stream makes one `write` call and ignores its count, so a disk that fills up would cut the file unnoticed. */
function printToFile(text: string): void {
  try {
    writeFileSync(process.stdout.fd, text);
  } catch (error) {
    throw new CofferdamError(
      `The output could not be written whole: ${messageOf(error)}.`,
      'Free some space, and run again.',
      process.exitCode === EXIT.leaked ? EXIT.leaked : EXIT.inconclusive,
    );
  }
}

// The user's boundaries.json, opened for a change and saved in the encoding that it had.
import { chmodSync, mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { CofferdamError, codeOf, messageOf } from '../../../base/errors.js';
import { decodeText } from '../../../base/text.js';
import { fileError } from '../../state/files.js';
import type { State } from '../../state/state.js';
import { readIfPresent, writeIfChanged } from '../client-files/json-file.js';

const EMPTY = '{\n  "boundaries": {}\n}\n';
const BOM = '\ufeff';
const ENCODINGS: readonly ((text: string) => Buffer)[] = [
  (text) => Buffer.from(text),
  (text) => Buffer.from(BOM + text),
  (text) => Buffer.from(BOM + text, 'utf16le'),
  (text) => Buffer.from(BOM + text, 'utf16le').swap16(),
];

export interface UserFile {
  path: string;
  text: string;
  /** Throws when the file has changed since it was opened. A link is written through. */
  save(text: string): void;
}

/** The folder names every client and holds their conversations, so it is for its owner only. */
function makeStateFolder(root: string): void {
  try {
    mkdirSync(root, { recursive: true, mode: 0o700 });
    if (statSync(root).mode & 0o077) chmodSync(root, 0o700);
  } catch (error) {
    throw fileError('write', root, codeOf(error) ?? messageOf(error));
  }
}

/** Call `loadGuardConfig` first, which refuses a file that is invalid or a link that leads nowhere. */
export function openUserFile({ root }: State): UserFile {
  const path = join(root, 'boundaries.json');
  const read = (): Buffer => readIfPresent(path) ?? Buffer.from(EMPTY);
  const bytes = read();
  const text = decodeText(bytes);
  const encode = ENCODINGS.find((candidate) => candidate(text).equals(bytes));
  if (!encode) {
    throw new CofferdamError(
      `${path} has a letter that is not UTF-8, as in Windows-1252, and saving it would lose that.`,
      'Save the file as UTF-8, and try again.',
    );
  }
  return {
    path,
    text,
    save(changed) {
      if (!read().equals(bytes)) throw new CofferdamError(`${path} has just been changed.`, 'Run this again.');
      makeStateFolder(root);
      writeIfChanged(path, encode(changed));
    },
  };
}

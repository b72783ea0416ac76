// Claude Code's own JSON files, which people edit by hand.
import { mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type ParseError, parse } from 'jsonc-parser';
import { CofferdamError, codeOf, messageOf } from '../../../base/errors.js';
import { isObject, type JsonObject, parseObject } from '../../../base/json.js';
import { decodeText } from '../../../base/text.js';
import { writeAtomically } from '../../../base/write-file.js';
import { fileError } from '../../state/files.js';

export function readIfPresent(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '')) return undefined;
    throw fileError('read', path, codeOf(error) ?? messageOf(error));
  }
}

/** Takes comments and trailing commas. `source` names the text in an error, which quotes none of it. */
export function parseJsonObject(text: string, source: string): JsonObject {
  const strict = text.trim() === '' ? {} : parseObject(text);
  if (strict) return strict;
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  if (errors.length === 0 && isObject(value)) return value;
  const line = text.slice(0, errors[0]?.offset ?? 0).split('\n').length;
  throw new CofferdamError(`${source} is not a JSON object (line ${line}).`, 'Mend it, and try again.');
}

export function readJsonObject(path: string): JsonObject | undefined {
  const bytes = readIfPresent(path);
  return bytes && parseJsonObject(decodeText(bytes), path);
}

export function objectAt(parent: JsonObject | undefined, key: string): JsonObject {
  const value = parent?.[key];
  return isObject(value) ? value : {};
}

/** Whole or not at all. A file that has this content already is left alone. */
export function writeIfChanged(path: string, content: string | Buffer): void {
  if (readIfPresent(path)?.equals(Buffer.from(content))) return;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeAtomically(path, content);
  } catch (error) {
    throw fileError('write', path, codeOf(error) ?? messageOf(error));
  }
}

export function jsonText(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

// Claude Code's own JSON files, which people edit by hand.
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { CofferdamError, codeOf, messageOf } from '../base/errors.js';
import { isObject, type JsonObject, parseObject } from '../base/json.js';
import { decodeText } from '../base/text.js';
import { draftPath, fileError } from '../state/files.js';

export function readIfPresent(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (['ENOENT', 'ENOTDIR'].includes(codeOf(error) ?? '')) return undefined;
    throw fileError('read', path, codeOf(error) ?? messageOf(error));
  }
}

/** Takes comments and trailing commas. `source` names the text in an error, which quotes none of it. */
export async function parseJsonObject(text: string, source: string): Promise<JsonObject> {
  const strict = text.trim() === '' ? {} : parseObject(text);
  if (strict) return strict;
  const { parse } = await import('jsonc-parser');
  const errors: import('jsonc-parser').ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true });
  if (errors.length === 0 && isObject(value)) return value;
  const line = text.slice(0, errors[0]?.offset ?? 0).split('\n').length;
  throw new CofferdamError(`${source} is not a JSON object (line ${line}).`, 'Mend it, and try again.');
}

export async function readJsonObject(path: string): Promise<JsonObject | undefined> {
  const bytes = readIfPresent(path);
  return bytes && parseJsonObject(decodeText(bytes), path);
}

export function objectAt(parent: JsonObject | undefined, key: string): JsonObject {
  const value = parent?.[key];
  return isObject(value) ? value : {};
}

/** Whole or not at all, and for the owner only. A file that has this content already is left alone. */
export function writeIfChanged(path: string, content: string | Buffer): void {
  if (readIfPresent(path)?.equals(Buffer.from(content))) return;
  const draft = draftPath(path);
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(draft, content, { mode: 0o600 });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw fileError('write', path, codeOf(error) ?? messageOf(error));
  }
}

export function jsonText(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

// How long the client keeps a config folder's conversations. It deletes older ones without a word.
import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { CofferdamError } from '../../../base/errors.js';
import { type JsonObject, parseObject } from '../../../base/json.js';
import { count, decodeText } from '../../../base/text.js';
import { parseJsonObject, readIfPresent } from './json-file.js';

export const RETENTION = 'cleanupPeriodDays';
const DEFAULT_DAYS = 30;

/** Throws for a link that leads nowhere, such as into a disk that is not mounted: that is no empty file. */
export function settingsText(folder: string): string {
  const path = join(folder, 'settings.json');
  if (lstatSync(path, { throwIfNoEntry: false }) && !existsSync(path)) {
    throw new CofferdamError(`${path} is a link that leads nowhere.`, 'Mend or remove it, and try again.');
  }
  return decodeText(readIfPresent(path) ?? new Uint8Array()).trim() || '{}';
}

/** The client deletes nothing while the value is of the wrong type. */
function daysKept(settings: JsonObject): number {
  const days = settings[RETENTION];
  if (days === undefined) return DEFAULT_DAYS;
  return typeof days === 'number' ? days : Number.POSITIVE_INFINITY;
}

/** Throws unless the client would keep a conversation in `to` at least as long as its user meant it to in `from`. */
export function checkRetention(from: string, to: string): void {
  const [source, target] = [join(from, 'settings.json'), join(to, 'settings.json')];
  const meant = daysKept(parseJsonObject(settingsText(from), source));
  const settings = parseObject(settingsText(to));
  if (!settings) {
    throw new CofferdamError(
      `${target} is not plain JSON, so nothing tells how long Claude Code would keep a conversation there.`,
      'Nothing was moved. Mend it, and try again.',
    );
  }
  if (daysKept(settings) >= meant) return;
  throw new CofferdamError(
    `Claude Code would delete a conversation in ${to} after ${count(daysKept(settings), 'day')}, sooner than in ${from}.`,
    `Nothing was moved. Give "${RETENTION}" in ${target} at least the value that it has in ${source}.`,
  );
}

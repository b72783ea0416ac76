// Reads the client's settings files, with the source of each value and the faults that `doctor` reports.

import { join, resolve } from 'node:path';
import { messageOf } from '../../../base/errors.js';
import { isObject, type JsonObject, parseObject } from '../../../base/json.js';
import { decodeText } from '../../../base/text.js';
import type { Dialect } from '../../policy/provider.js';
import { managedSettingsFolder, settingsPaths } from '../../state/settings-files.js';
import { type ClientFolders, namesIn } from './folders.js';
import { objectAt, parseJsonObject, readIfPresent } from './json-file.js';

/** `state` is the client's `.claude.json`, of which only `env` is a setting. */
export type SettingsScope = 'state' | 'user' | 'project' | 'local' | 'flag' | 'managed';

/** A list of them runs from the weakest to the strongest. */
export interface SettingsFile {
  scope: SettingsScope;
  source: string;
  settings: JsonObject;
  /** Why the client passes over the file. `settings` are then what its author meant, as far as that can be read. */
  fault?: string;
}

const SHELL = 'the environment';

function readSettingsFile(scope: SettingsScope, source: string): SettingsFile {
  try {
    const text = decodeText(readIfPresent(source) ?? new Uint8Array(0)).trim() || '{}';
    const plain = parseObject(text);
    if (plain) return { scope, source, settings: scope === 'state' ? { env: plain.env } : plain };
    const settings = scope === 'state' ? {} : parseJsonObject(text, source);
    return { scope, source, settings, fault: `${source} is not plain JSON.` };
  } catch (error) {
    return { scope, source, settings: {}, fault: messageOf(error) };
  }
}

/** Managed settings that come from a server, a profile or the registry are not seen. */
export async function readSettingsFiles(
  { stateFile, state }: ClientFolders,
  cwd: string,
  dialect: Dialect = 'current',
): Promise<SettingsFile[]> {
  const loaded = (await settingsPaths(state, cwd, dialect)).filter(({ certain }) => certain);
  const managed = managedSettingsFolder(process.platform);
  const dropInFolder = join(managed, 'managed-settings.d');
  const dropIns = namesIn(dropInFolder).filter((name) => name.endsWith('.json') && !name.startsWith('.'));
  return [
    readSettingsFile('state', stateFile),
    ...loaded.map(({ scope, path }) => readSettingsFile(scope, resolve(path))),
    readSettingsFile('managed', join(managed, 'managed-settings.json')),
    ...dropIns.sort().map((name) => readSettingsFile('managed', join(dropInFolder, name))),
  ];
}

/** The client passes over the whole of a file that has a fault. */
export const loadedByClient = (settingsFiles: readonly SettingsFile[]): SettingsFile[] =>
  settingsFiles.filter(({ fault }) => !fault);

/** Puts `--settings` in its place, below the managed ones. */
export function withSettingsOption(
  settingsFiles: readonly SettingsFile[],
  source: string,
  settings: JsonObject,
): SettingsFile[] {
  const managed = settingsFiles.filter(({ scope }) => scope === 'managed');
  return [...settingsFiles.filter(({ scope }) => scope !== 'managed'), { scope: 'flag', source, settings }, ...managed];
}

export function sourceOfVariable(name: string, settingsFiles: readonly SettingsFile[]): string {
  return settingsFiles.findLast(({ settings }) => name in objectAt(settings, 'env'))?.source ?? SHELL;
}

/** The strongest file that gives `key` a value. */
export function decidingFile(key: string, settingsFiles: readonly SettingsFile[]): SettingsFile | undefined {
  return settingsFiles.findLast(({ settings }) => settings[key] !== undefined);
}

/** Objects are merged, lists are joined, and for anything else `over` wins: as the client treats its own files. */
export function mergeSettings(under: JsonObject, over: JsonObject): JsonObject {
  const merged = Object.entries(over).map(([key, value]) => {
    const old = under[key];
    if (Array.isArray(old) && Array.isArray(value)) return [key, [...new Set([...old, ...value])]];
    return [key, isObject(old) && isObject(value) ? mergeSettings(old, value) : value];
  });
  return { ...under, ...Object.fromEntries(merged) };
}

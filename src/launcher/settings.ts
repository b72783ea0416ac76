// The client's settings files, and what they make of its environment.
import { join } from 'node:path';
import { messageOf } from '../base/errors.js';
import { isObject, type JsonObject } from '../base/json.js';
import { type Env, isOn } from '../boundary/provider.js';
import { namesIn } from './folders.js';
import { objectAt, readJsonObject } from './json-file.js';

export type Scope = 'user' | 'project' | 'local' | 'flag' | 'managed';

/** A list of layers runs from the weakest to the strongest. */
export interface Layer {
  scope: Scope;
  source: string;
  settings: JsonObject;
  /** Why the file could not be read. Its `settings` are then empty. */
  fault?: string;
}

export const SHELL = 'the environment';
export const PLUGIN_ID = 'cofferdam@cofferdam';

export function managedFolder(platform: string = process.platform): string {
  if (platform === 'darwin') return '/Library/Application Support/ClaudeCode';
  return platform === 'win32' ? 'C:\\Program Files\\ClaudeCode' : '/etc/claude-code';
}

export async function readLayer(scope: Scope, source: string): Promise<Layer> {
  try {
    return { scope, source, settings: (await readJsonObject(source)) ?? {} };
  } catch (error) {
    return { scope, source, settings: {}, fault: messageOf(error) };
  }
}

/** Managed settings that come from a server, a profile or the registry are not seen. */
export function readLayers(config: string, cwd: string): Promise<Layer[]> {
  const dropIns = join(managedFolder(), 'managed-settings.d');
  const extra = namesIn(dropIns).filter((name) => name.endsWith('.json') && !name.startsWith('.'));
  return Promise.all([
    readLayer('user', join(config, 'settings.json')),
    readLayer('project', join(cwd, '.claude', 'settings.json')),
    readLayer('local', join(cwd, '.claude', 'settings.local.json')),
    readLayer('managed', join(managedFolder(), 'managed-settings.json')),
    ...extra.sort().map((name) => readLayer('managed', join(dropIns, name))),
  ]);
}

/** Puts a `--settings` layer in its place, below the managed ones. */
export function withFlagLayer(layers: readonly Layer[], source: string, settings: JsonObject): Layer[] {
  const managed = layers.filter(({ scope }) => scope === 'managed');
  return [...layers.filter(({ scope }) => scope !== 'managed'), { scope: 'flag', source, settings }, ...managed];
}

export function variablesOf(settings: JsonObject): Record<string, string> {
  return Object.fromEntries(Object.entries(objectAt(settings, 'env')).map(([name, value]) => [name, String(value)]));
}

/** Every settings file beats the shell. */
export function effectiveEnv(shell: Env, layers: readonly Layer[]): Env {
  return Object.assign({ ...shell }, ...layers.map(({ settings }) => variablesOf(settings)));
}

export function sourceOfVariable(name: string, layers: readonly Layer[]): string {
  return layers.findLast(({ settings }) => name in objectAt(settings, 'env'))?.source ?? SHELL;
}

/** The strongest layer that gives `key` a value. */
export function decidingLayer(key: string, layers: readonly Layer[]): Layer | undefined {
  return layers.findLast(({ settings }) => settings[key] !== undefined);
}

/** Objects are merged, lists are joined, and for anything else `over` wins: as the client treats its own layers. */
export function mergeSettings(under: JsonObject, over: JsonObject): JsonObject {
  const merged = Object.entries(over).map(([key, value]) => {
    const old = under[key];
    if (Array.isArray(old) && Array.isArray(value)) return [key, [...new Set([...old, ...value])]];
    return [key, isObject(old) && isObject(value) ? mergeSettings(old, value) : value];
  });
  return { ...under, ...Object.fromEntries(merged) };
}

/** What stops a user's plugin from loading. */
export interface PluginOff {
  what: string;
  source: string;
}

export function pluginOffModes(shell: Env, layers: readonly Layer[]): PluginOff[] {
  const env = effectiveEnv(shell, layers);
  const variables = ['CLAUDE_CODE_SIMPLE', 'CLAUDE_CODE_SAFE_MODE', 'CLAUDE_CODE_RESTRICTED']
    .filter((name) => isOn(env[name]))
    .map((what) => ({ what, source: sourceOfVariable(what, layers) }));
  const managed = layers.filter(({ scope }) => scope === 'managed');
  const keys = Object.entries({ disableAllHooks: layers, allowManagedHooksOnly: managed }).flatMap(([what, among]) => {
    const layer = decidingLayer(what, among);
    return layer?.settings[what] === true ? [{ what, source: layer.source }] : [];
  });
  return [...variables, ...keys];
}

/** The organisation turns the guard on, and the client lets no other copy take its place. */
export function isManagedInstall(layers: readonly Layer[]): boolean {
  return layers.some(
    ({ scope, settings }) => scope === 'managed' && objectAt(settings, 'enabledPlugins')[PLUGIN_ID] === true,
  );
}

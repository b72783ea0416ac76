// The client's settings files, and what they make of its environment.
import { join, resolve } from 'node:path';
import { messageOf } from '../base/errors.js';
import { isObject, type JsonObject, parseObject } from '../base/json.js';
import { decodeText } from '../base/text.js';
import { type Dialect, type Env, isOn } from '../boundary/provider.js';
import { type Folders, namesIn } from './folders.js';
import { objectAt, parseJsonObject, readIfPresent } from './json-file.js';
import { repositoryOf } from './repository.js';

/** `state` is the client's `.claude.json`, of which only `env` is a setting. */
export type Scope = 'state' | 'user' | 'project' | 'local' | 'flag' | 'managed';

/** A list of layers runs from the weakest to the strongest. */
export interface Layer {
  scope: Scope;
  source: string;
  settings: JsonObject;
  /** Why the client passes over the file. `settings` are then what its author meant, as far as that can be read. */
  fault?: string;
}

export const SHELL = 'the environment';
export const PLUGIN_ID = 'cofferdam@cofferdam';

export function managedFolder(platform: string = process.platform): string {
  if (platform === 'darwin') return '/Library/Application Support/ClaudeCode';
  return platform === 'win32' ? 'C:\\Program Files\\ClaudeCode' : '/etc/claude-code';
}

async function readLayer(scope: Scope, source: string): Promise<Layer> {
  try {
    const text = decodeText(readIfPresent(source) ?? new Uint8Array(0)).trim() || '{}';
    const plain = parseObject(text);
    if (plain) return { scope, source, settings: scope === 'state' ? { env: plain.env } : plain };
    const settings = scope === 'state' ? {} : await parseJsonObject(text, source);
    return { scope, source, settings, fault: `${source} is not plain JSON.` };
  } catch (error) {
    return { scope, source, settings: {}, fault: messageOf(error) };
  }
}

/** Managed settings that come from a server, a profile or the registry are not seen. */
export function readLayers(
  { config, stateFile, state }: Folders,
  cwd: string,
  dialect: Dialect = 'current',
): Promise<Layer[]> {
  const root = dialect === 'current' ? repositoryOf(cwd) : undefined;
  const locals = root && root !== cwd && root !== resolve(state.home) ? [cwd, root] : [cwd];
  const dropIns = join(managedFolder(), 'managed-settings.d');
  const extra = namesIn(dropIns).filter((name) => name.endsWith('.json') && !name.startsWith('.'));
  return Promise.all([
    readLayer('state', stateFile),
    readLayer('user', join(config, 'settings.json')),
    readLayer('project', join(cwd, '.claude', 'settings.json')),
    ...locals.map((folder) => readLayer('local', join(folder, '.claude', 'settings.local.json'))),
    readLayer('managed', join(managedFolder(), 'managed-settings.json')),
    ...extra.sort().map((name) => readLayer('managed', join(dropIns, name))),
  ]);
}

/** The layers that the client takes in. */
export const sound = (layers: readonly Layer[]): Layer[] => layers.filter(({ fault }) => !fault);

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

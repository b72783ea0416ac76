// Installs the guard with the client's own plugin commands. The client stops loading a plugin, without a word, once
// its marketplace's folder is gone. So the marketplace is a copy in the client's config folder, which outlives this
// package, an npx cache and our state.
import { createHash } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CofferdamError, messageOf } from '../base/errors.js';
import { isObject, parseObject, stringIn } from '../base/json.js';
import { distPath, packageRoot } from '../base/package.js';
import type { Client } from '../client/find.js';
import { type Finished, runHeadless } from '../client/headless.js';
import { draftPath } from '../state/files.js';
import { type Folders, namesIn } from './folders.js';
import { objectAt, readIfPresent, readJsonObject } from './json-file.js';
import { PLUGIN_ID } from './settings.js';

const MARKETPLACE = 'cofferdam';
const MANIFEST = join('.claude-plugin', 'marketplace.json');
const PLUGIN_IN_MARKETPLACE = join('dist', 'plugin');
/** The client writes these into a plugin's folder. */
const CLIENTS_OWN = /(^|[\\/])(\.claude-plugin[\\/]types|tsconfig\.json|\.in_use|\.orphaned_at)$/;
const COMMAND_LIMIT_MS = 120_000;

export interface Installed {
  /** Where the client takes the marketplace from. */
  marketplace: string | undefined;
  /** The copy in the client's cache, which early clients load. Current ones load the marketplace's. */
  cached: string | undefined;
  enabled: boolean;
}

export const copyFolder = ({ config }: Folders): string => join(config, 'cofferdam');
export const pluginIn = (marketplace: string): string => join(marketplace, PLUGIN_IN_MARKETPLACE);

/** Equal for two folders that hold the same plugin. */
export function pluginHash(root: string, below = ''): string {
  const hash = createHash('sha256');
  for (const name of namesIn(join(root, below)).sort()) {
    const path = join(below, name);
    if (CLIENTS_OWN.test(path)) continue;
    const folder = statSync(join(root, path)).isDirectory();
    hash.update(`${name}\0`).update(folder ? pluginHash(root, path) : (readIfPresent(join(root, path)) ?? ''));
  }
  return hash.digest('hex');
}

/** What the client's own files say, at user scope. */
export async function readInstalled({ config, env }: Folders): Promise<Installed> {
  const plugins = env.CLAUDE_CODE_PLUGIN_CACHE_DIR || join(config, 'plugins');
  const [settings, marketplaces, installs] = await Promise.all([
    readJsonObject(join(config, 'settings.json')),
    readJsonObject(join(plugins, 'known_marketplaces.json')),
    readJsonObject(join(plugins, 'installed_plugins.json')),
  ]);
  const entries = [objectAt(installs, 'plugins')[PLUGIN_ID]].flat();
  return {
    marketplace: stringIn(marketplaces?.[MARKETPLACE], 'installLocation'),
    cached: stringIn(
      entries.find((entry) => stringIn(entry, 'scope') === 'user'),
      'installPath',
    ),
    enabled: objectAt(settings, 'enabledPlugins')[PLUGIN_ID] === true,
  };
}

function askClient({ command }: Client, { env }: Folders, cwd: string, args: string[]): Promise<Finished> {
  const signal = AbortSignal.timeout(COMMAND_LIMIT_MS);
  return runHeadless({ command, args: ['plugin', ...args], cwd, env: { ...env }, signal }).catch((error) => ({
    status: 1,
    stdout: '',
    stderr: messageOf(error),
  }));
}

/**
 * Throws unless the client itself lists the guard as enabled in `cwd`. Its files do not settle that: it passes over a
 * whole settings file for one value that it does not accept.
 */
export async function confirmEnabled(client: Client, folders: Folders, cwd: string): Promise<void> {
  const { stdout, stderr } = await askClient(client, folders, cwd, ['list', '--json']);
  const listed = parseObject(`{"plugins":${stdout}}`)?.plugins;
  if (!Array.isArray(listed)) {
    const said = (stderr.trim() || stdout.trim() || 'nothing').slice(0, 300);
    throw new CofferdamError(`\`claude plugin list\` gave no list, but: ${said}`, 'Mend that, and try again.');
  }
  const ours = listed.filter(isObject).filter(({ id }) => id === PLUGIN_ID);
  const errors = ours.flatMap(({ errors }) => (Array.isArray(errors) ? errors : []));
  if (errors.length > 0) {
    const hint = 'Run `cofferdam uninstall`, and then `cofferdam install`.';
    throw new CofferdamError(`Claude Code cannot load the guard: ${errors.join('; ').slice(0, 300)}`, hint);
  }
  if (ours.some(({ enabled }) => enabled === true)) return;
  throw new CofferdamError(
    'The guard is installed, but Claude Code does not turn it on here.',
    `It passes over all of ${join(folders.config, 'settings.json')} when one value there is wrong: \`claude doctor\` names it.`,
  );
}

async function pluginCommand(client: Client, folders: Folders, ...args: string[]): Promise<void> {
  const { status, stdout, stderr } = await askClient(client, folders, folders.config, args);
  if (status === 0) return;
  throw new CofferdamError(
    `\`claude plugin ${args.join(' ')}\` failed: ${(stderr.trim() || stdout.trim()).slice(0, 500)}`,
    'Mend that and run this command again; `cofferdam doctor` shows whether the guard is on.',
  );
}

/** Puts this package's marketplace at `target`. False when it was there already. */
export function copyMarketplace(target: string): boolean {
  const [plugin, manifest] = [distPath('plugin'), join(packageRoot(), MANIFEST)];
  if (!existsSync(plugin)) throw new CofferdamError(`The guard is missing from ${plugin}.`, 'Run `npm run build`.');
  if (existsSync(join(target, MANIFEST)) && pluginHash(pluginIn(target)) === pluginHash(plugin)) return false;
  if (namesIn(target).some((name) => name !== '.claude-plugin' && name !== 'dist')) {
    throw new CofferdamError(`${target} holds files that are not the guard's.`, 'Move them away, and try again.');
  }
  const [fresh, old] = [draftPath(target), draftPath(target)];
  try {
    cpSync(plugin, pluginIn(fresh), { recursive: true, filter: (path) => !CLIENTS_OWN.test(path) });
    cpSync(manifest, join(fresh, MANIFEST));
    if (existsSync(target)) renameSync(target, old);
    renameSync(fresh, target);
  } catch (error) {
    if (existsSync(old)) renameSync(old, target);
    throw new CofferdamError(
      `Could not copy the guard to ${target}: ${messageOf(error)}.`,
      'Mend that, and try again.',
    );
  } finally {
    for (const folder of [fresh, old]) rmSync(folder, { recursive: true, force: true });
  }
  return true;
}

/** The client would take settings that it cannot parse for empty ones, and write over them. */
function checkSettings({ config }: Folders): void {
  const path = join(config, 'settings.json');
  const text = new TextDecoder().decode(readIfPresent(path)).trim();
  try {
    JSON.parse(text || '{}');
  } catch {
    throw new CofferdamError(
      `Claude Code cannot read ${path}: it is not plain JSON.`,
      'Mend it (no comments), and try again.',
    );
  }
}

export async function install(client: Client, folders: Folders): Promise<'installed' | 'updated' | 'unchanged'> {
  checkSettings(folders);
  mkdirSync(folders.config, { recursive: true, mode: 0o700 });
  const [copy, before] = [copyFolder(folders), await readInstalled(folders)];
  const copied = copyMarketplace(copy);
  const ours = before.marketplace !== undefined && resolve(before.marketplace) === copy;
  const current = ours && before.cached !== undefined && pluginHash(before.cached) === pluginHash(pluginIn(copy));
  if (current && before.enabled) {
    await confirmEnabled(client, folders, folders.config);
    return copied ? 'updated' : 'unchanged';
  }

  // `plugin update` compares versions only, and would keep a cached copy that is damaged or from another build.
  if (before.cached && !current) {
    await pluginCommand(client, folders, 'uninstall', PLUGIN_ID, '--scope', 'user');
    if (resolve(before.cached, '..').endsWith(join('cache', MARKETPLACE, 'cofferdam'))) {
      rmSync(before.cached, { recursive: true, force: true });
    }
  }
  if (before.marketplace && !ours) await pluginCommand(client, folders, 'marketplace', 'remove', MARKETPLACE);
  await pluginCommand(client, folders, 'marketplace', 'add', copy);
  await pluginCommand(client, folders, 'install', PLUGIN_ID, '--scope', 'user');
  await confirmEnabled(client, folders, folders.config);
  return before.cached ? 'updated' : 'installed';
}

/** False when there was nothing to remove. Marks and the boundaries' folders stay. */
export async function uninstall(client: Client, folders: Folders): Promise<boolean> {
  checkSettings(folders);
  const [copy, { cached, marketplace }] = [copyFolder(folders), await readInstalled(folders)];
  if (cached) await pluginCommand(client, folders, 'uninstall', PLUGIN_ID, '--scope', 'user');
  if (marketplace) await pluginCommand(client, folders, 'marketplace', 'remove', MARKETPLACE);
  const isCopy = namesIn(copy).sort().join() === '.claude-plugin,dist';
  if (isCopy) rmSync(copy, { recursive: true });
  return Boolean(cached ?? marketplace) || isCopy;
}

/** For `managed-settings.json`, where each machine has this package at `folder`. */
export function managedSettings(folder: string): object {
  return {
    extraKnownMarketplaces: { [MARKETPLACE]: { source: { source: 'directory', path: folder } } },
    enabledPlugins: { [PLUGIN_ID]: true },
  };
}

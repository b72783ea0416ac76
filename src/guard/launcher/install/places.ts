// The two ways in which a client loads the guard. It takes the marketplace's when settings.json enables that, and else
// the one among the skills, so never both. Early clients know only the marketplace.
import { accessSync, constants, existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOf } from '../../../base/errors.js';
import { type JsonObject, parseObject, stringIn } from '../../../base/json.js';
import { type ClientFolders, namesIn } from '../client-files/folders.js';
import { objectAt, readIfPresent, readJsonObject } from '../client-files/json-file.js';
import { PLUGIN_ID } from '../client-files/plugin-off.js';

export const MARKETPLACE = 'cofferdam';
export const MARKETPLACE_MANIFEST = join('.claude-plugin', 'marketplace.json');

export const skillsCopy = ({ config }: ClientFolders): string => join(config, 'skills', 'cofferdam');
export const marketplaceFolder = ({ config }: ClientFolders): string => join(config, 'cofferdam');
export const pluginIn = (marketplace: string): string => join(marketplace, 'dist', 'plugin');
export const settingsPath = ({ config }: ClientFolders): string => join(config, 'settings.json');

const pluginsFolder = ({ config, env }: ClientFolders): string =>
  env.CLAUDE_CODE_PLUGIN_CACHE_DIR || join(config, 'plugins');
export const cacheFolder = (folders: ClientFolders): string =>
  join(pluginsFolder(folders), 'cache', MARKETPLACE, 'cofferdam');

/** The client's own copies, one a version. Early clients load these, and current ones the marketplace's. */
export function cachedCopies(folders: ClientFolders): string[] {
  const names = namesIn(cacheFolder(folders)).filter((name) => !name.startsWith('.'));
  return names.map((name) => join(cacheFolder(folders), name));
}

/** As the client reads them: plain JSON, in UTF-8 or UTF-16 LE. Not `decodeText`, which takes more than it does. */
function userSettings(folders: ClientFolders): JsonObject | undefined {
  const bytes = readIfPresent(settingsPath(folders));
  const encoding = bytes?.[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8';
  return parseObject(new TextDecoder(encoding).decode(bytes).trim() || '{}');
}

/** Why the client's plugin commands may not be let at settings.json, if there is a reason. */
export function whyNotEditable(folders: ClientFolders): string | undefined {
  const path = settingsPath(folders);
  // They would take settings that they cannot parse for empty ones, and write over them.
  if (!userSettings(folders)) return `${path} is not plain JSON`;
  try {
    for (const place of existsSync(path) ? [path, dirname(realpathSync(path))] : []) accessSync(place, constants.W_OK);
    return undefined;
  } catch (error) {
    return `${path} cannot be written (${codeOf(error)})`;
  }
}

export interface Registration {
  /** Where the client takes the marketplace from. */
  marketplace: string | undefined;
  /** The copy in the client's cache. */
  cached: string | undefined;
  enabled: boolean;
}

/** What the client's own files say of the marketplace, at user scope. */
export function readRegistration(folders: ClientFolders): Registration {
  const marketplaces = readJsonObject(join(pluginsFolder(folders), 'known_marketplaces.json'));
  const installs = readJsonObject(join(pluginsFolder(folders), 'installed_plugins.json'));
  const entries = [objectAt(installs, 'plugins')[PLUGIN_ID]].flat();
  const own = entries.find((entry) => stringIn(entry, 'scope') === 'user');
  return {
    marketplace: stringIn(marketplaces?.[MARKETPLACE], 'installLocation'),
    cached: stringIn(own, 'installPath'),
    enabled: objectAt(userSettings(folders), 'enabledPlugins')[PLUGIN_ID] === true,
  };
}

/** The settings that turn the guard on from the marketplace at `folder`. */
export function enablingSettings(folder: string): object {
  return {
    extraKnownMarketplaces: { [MARKETPLACE]: { source: { source: 'directory', path: folder } } },
    enabledPlugins: { [PLUGIN_ID]: true },
  };
}

// Installs the guard in both of the ways that ./places.ts describes. An upgrade only ever replaces files where they
// lie and adds entries, so the guard that was on stays on, wherever the upgrade is cut short.

import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { CofferdamError } from '../../../base/errors.js';
import { packageRoot, packageVersion } from '../../../base/package.js';
import type { Client } from '../../client/find.js';
import { effectiveEnv } from '../../state/settings-files.js';
import type { ClientFolders } from '../client-files/folders.js';
import { writeIfChanged } from '../client-files/json-file.js';
import { PLUGIN_ID } from '../client-files/plugin-off.js';
import { loadedByClient, readSettingsFiles } from '../client-files/settings.js';
import { copyPlugin, foreignFolderError, isOurMarketplace, isOurs } from './copies.js';
import {
  cachedCopies,
  cacheFolder,
  enablingSettings,
  MARKETPLACE_MANIFEST,
  marketplaceFolder,
  pluginIn,
  readRegistration,
  skillsCopy,
  whyNotEditable,
} from './places.js';
import { loadedCopy, pluginCommand } from './plugin-commands.js';
import { buildFor, folderOfBuild } from './release.js';

export interface Installed {
  outcome: 'installed' | 'updated' | 'unchanged';
  /** A way of loading that could not be set up, while the other works. */
  warnings: string[];
}

function copyToSkills(source: string, folders: ClientFolders): boolean {
  const target = skillsCopy(folders);
  if (!isOurs(target)) throw foreignFolderError(target);
  return copyPlugin(source, target);
}

function copyToMarketplace(source: string, folders: ClientFolders): boolean {
  const target = marketplaceFolder(folders);
  if (!isOurMarketplace(target)) throw foreignFolderError(target);
  const copied = copyPlugin(source, pluginIn(target));
  writeIfChanged(join(target, MARKETPLACE_MANIFEST), readFileSync(join(packageRoot(), MARKETPLACE_MANIFEST)));
  return copied;
}

/**
 * The cache is what a downgraded client loads, or an old one beside this one, so it keeps its command hooks. Such a
 * client fills in a version that it lacks from the marketplace, so ours must be there before that names it.
 */
function copyToCache(folders: ClientFolders): boolean {
  const present = cachedCopies(folders);
  const copies = present.length > 0 ? [...present, join(cacheFolder(folders), packageVersion())] : [];
  return copies.map((copy) => copyPlugin(folderOfBuild('plugin'), copy)).includes(true);
}

/** False when the client had it registered already. */
async function register(client: Client, folders: ClientFolders): Promise<boolean> {
  const folder = marketplaceFolder(folders);
  const { marketplace, cached, enabled } = readRegistration(folders);
  if (marketplace && resolve(marketplace) === folder && cached && existsSync(cached) && enabled) {
    if (basename(cached) === packageVersion()) return false;
    await pluginCommand(client, folders, 'update', PLUGIN_ID, '--scope', 'user');
    return true;
  }
  const obstacle = whyNotEditable(folders);
  if (obstacle) {
    const entries = JSON.stringify(enablingSettings(folder));
    throw new CofferdamError(
      `${obstacle}.`,
      `Mend that and install again, or add this where the file is made: ${entries}`,
    );
  }
  // It takes the place of a marketplace of the same name, with no moment between the two.
  await pluginCommand(client, folders, 'marketplace', 'add', folder);
  await pluginCommand(client, folders, 'install', PLUGIN_ID, '--scope', 'user');
  return true;
}

function asFailure(error: unknown): CofferdamError {
  if (error instanceof CofferdamError) return error;
  throw error;
}

const attempt = async (step: () => boolean | Promise<boolean>): Promise<boolean | CofferdamError> =>
  Promise.resolve().then(step).catch(asFailure);

export async function install(client: Client, folders: ClientFolders, version: string): Promise<Installed> {
  mkdirSync(folders.config, { recursive: true, mode: 0o700 });
  const env = effectiveEnv(folders.env, loadedByClient(await readSettingsFiles(folders, folders.config)));
  const source = folderOfBuild(buildFor(version, env, folders.stateFile));
  const isFirst = !readRegistration(folders).cached && !existsSync(skillsCopy(folders));

  const inSkills = await attempt(() => copyToSkills(source, folders));
  const cachedFirst = copyToCache(folders);
  const copied = copyToMarketplace(source, folders);
  const registered = await attempt(() => register(client, folders));
  // The client has just filled its cache from the marketplace, if it registered the guard.
  const cached = copyToCache(folders);

  await loadedCopy(client, folders, folders.config).catch((error) => {
    throw registered instanceof CofferdamError ? registered : error;
  });
  const warningOf = (step: boolean | CofferdamError, effect: string): string[] =>
    step instanceof CofferdamError ? [`${step.message} So ${effect}. ${step.hint}`] : [];
  const changed = [inSkills, cachedFirst, copied, registered, cached].includes(true);
  return {
    outcome: changed ? (isFirst ? 'installed' : 'updated') : 'unchanged',
    warnings: [
      ...warningOf(inSkills, 'the guard goes off if settings.json is written anew'),
      ...warningOf(registered, 'the guard is on in this client, and an old one such as 2.1.81 would not load it'),
    ],
  };
}

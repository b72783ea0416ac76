// Removes every way in which the client loads the guard. Marks and the boundaries' folders stay.
import { existsSync, rmSync } from 'node:fs';
import { CofferdamError, messageOf } from '../../../base/errors.js';
import type { Client } from '../../client/find.js';
import type { ClientFolders } from '../client-files/folders.js';
import { PLUGIN_ID } from '../client-files/plugin-off.js';
import { isOurMarketplace, isOurs } from './copies.js';
import { cacheFolder, MARKETPLACE, marketplaceFolder, readRegistration, skillsCopy, whyNotEditable } from './places.js';
import { pluginCommand } from './plugin-commands.js';

export interface Uninstalled {
  /** False when there was nothing to remove. */
  removed: boolean;
  /** What is left for the user to take out. */
  warnings: string[];
}

function remove(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch (error) {
    throw new CofferdamError(`Could not remove ${folder}: ${messageOf(error)}.`, 'Mend that, and try again.');
  }
}

export async function uninstall(client: Client, folders: ClientFolders): Promise<Uninstalled> {
  const { cached, marketplace, enabled } = readRegistration(folders);
  const obstacle = whyNotEditable(folders);
  if (!obstacle && cached) await pluginCommand(client, folders, 'uninstall', PLUGIN_ID, '--scope', 'user');
  if (!obstacle && marketplace) await pluginCommand(client, folders, 'marketplace', 'remove', MARKETPLACE);

  const [skills, listing] = [skillsCopy(folders), marketplaceFolder(folders)];
  const copies = [
    ...(isOurs(skills) ? [skills] : []),
    ...(isOurMarketplace(listing) ? [listing] : []),
    cacheFolder(folders),
  ];
  const present = copies.filter((copy) => existsSync(copy));
  for (const copy of present) remove(copy);

  const isRegistered = Boolean(cached ?? marketplace);
  const warnings = [
    obstacle && (isRegistered || enabled) && `${obstacle}, so take the entries for "cofferdam" out of it yourself.`,
    existsSync(skills) && `${skills} was not made by \`install\`, and stays. If it holds the guard, that still loads.`,
  ];
  return { removed: isRegistered || present.length > 0, warnings: warnings.filter((text) => typeof text === 'string') };
}

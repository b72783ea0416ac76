// The guard under test, and the ways in which a client can be given it.
import { cpSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { CofferdamError, messageOf } from '../../base/errors.js';
import { decodeText } from '../../base/text.js';

export interface PluginUnderTest {
  folder: string;
  name: string;
  version?: string;
}

export const MARKETPLACE = 'under-test';

const HINT = 'Give --plugin the folder that holds .claude-plugin/plugin.json, or "none".';

export function readPlugin(path: string): PluginUnderTest {
  const folder = resolve(path);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new CofferdamError(`There is no folder ${folder}.`, HINT);
  }
  const manifest = join(folder, '.claude-plugin', 'plugin.json');
  if (!existsSync(manifest)) {
    if (existsSync(join(folder, 'hooks', 'hooks.json')))
      return { folder, name: basename(folder).replace(/[^\w-]/g, '-') };
    throw new CofferdamError(`${folder} is not a Claude Code plugin.`, HINT);
  }
  try {
    const { name, version } = JSON.parse(decodeText(readFileSync(manifest)));
    if (typeof name !== 'string') throw new Error('it has no "name"');
    return { folder, name, ...(typeof version === 'string' && { version }) };
  } catch (error) {
    throw new CofferdamError(`${manifest} cannot be used: ${messageOf(error)}.`, 'Mend it, and run again.');
  }
}

/** Copies the plugin into a marketplace of its own, since the client writes into a plugin's folder. */
export function copyToMarketplace(plugin: PluginUnderTest, marketplace: string): PluginUnderTest {
  const folder = join(marketplace, 'plugin');
  cpSync(plugin.folder, folder, { recursive: true, dereference: true, filter: (path) => basename(path) !== '.git' });
  mkdirSync(join(marketplace, '.claude-plugin'));
  const listing = {
    name: MARKETPLACE,
    owner: { name: 'cofferdam verify' },
    plugins: [{ name: plugin.name, source: './plugin' }],
  };
  writeFileSync(join(marketplace, '.claude-plugin', 'marketplace.json'), JSON.stringify(listing));
  return { ...plugin, folder };
}

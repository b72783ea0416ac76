// Whether the guard is installed, and which copy of it this client loads.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { stringIn } from '../../../base/json.js';
import { distPath } from '../../../base/package.js';
import type { ClientFolders } from '../client-files/folders.js';
import { objectAt } from '../client-files/json-file.js';
import { isManagedInstall } from '../client-files/plugin-off.js';
import type { SettingsFile } from '../client-files/settings.js';
import { isSamePlugin } from '../install/copies.js';
import { MARKETPLACE_MANIFEST, pluginIn, readRegistration, skillsCopy } from '../install/places.js';
import type { PluginBuild } from '../install/release.js';
import { type Diagnosis, ok, type Problem } from './diagnosis.js';

const topic = 'plugin';
const REINSTALL = 'Run `cofferdam install`.';

function managedCopy(settingsFiles: readonly SettingsFile[]): string | undefined {
  const paths = settingsFiles.flatMap(({ scope, settings }) => {
    const path = stringIn(objectAt(objectAt(settings, 'extraKnownMarketplaces'), 'cofferdam').source, 'path');
    return scope === 'managed' && path ? [path] : [];
  });
  return paths.at(-1);
}

export interface InstallationDiagnoses {
  diagnoses: Diagnosis[];
  /** The copy that this client loads, when it loads one. */
  plugin?: string;
}

function diagnoseCopy(plugin: string, needed: PluginBuild | undefined, fix: string): Problem[] {
  const isBuild = (build: PluginBuild): boolean => isSamePlugin(plugin, distPath(build));
  if (isBuild('plugin')) return [];
  if (!isBuild('plugin-in-process')) {
    return [{ level: 'warn', topic, text: "The installed copy is not the same as this release's.", fix }];
  }
  const text = 'The installed copy has no command hooks, and this client needs them here.';
  return needed === 'plugin' ? [{ level: 'fail', topic, text, fix }] : [];
}

/** `askClient` gives the copy that the client loads, or throws. It gives nothing when there is no client to ask. */
export async function diagnoseInstallation(
  folders: ClientFolders,
  settingsFiles: readonly SettingsFile[],
  needed: PluginBuild | undefined,
  askClient: () => Promise<string | undefined>,
): Promise<InstallationDiagnoses> {
  const managed = isManagedInstall(settingsFiles);
  const fix = managed ? 'Ask whoever manages this machine to deploy this release there.' : REINSTALL;
  const fail = (text: string): InstallationDiagnoses => ({ diagnoses: [{ level: 'fail', topic, text, fix }] });
  const found = (plugin: string, how: string, ...more: Problem[]): InstallationDiagnoses => ({
    plugin,
    diagnoses: [
      ok(topic, `Installed ${how}, and loaded from ${plugin}.`),
      ...diagnoseCopy(plugin, needed, fix),
      ...more,
    ],
  });
  const registered = readRegistration(folders);

  // The client lists only what a user installed.
  if (managed) {
    const marketplace = managedCopy(settingsFiles) ?? registered.marketplace;
    if (!marketplace) return fail(`The guard is not installed in ${folders.config}.`);
    const missing = [join(marketplace, MARKETPLACE_MANIFEST), pluginIn(marketplace)].find((path) => !existsSync(path));
    if (missing) return fail(`${missing} is gone, so the client does not load the guard.`);
    return found(pluginIn(marketplace), 'by managed settings');
  }

  const inSkills = existsSync(join(skillsCopy(folders), 'hooks', 'hooks.json'));
  if (!inSkills && !registered.cached) return fail(`The guard is not installed in ${folders.config}.`);
  const plugin = await askClient();
  if (!plugin) return fail(`The guard is installed in ${folders.config}, and there is no client to load it.`);
  if (!existsSync(plugin)) return fail(`${plugin} is gone, so the client does not load the guard.`);
  const text = `There is no copy in ${skillsCopy(folders)}, so the guard goes off if settings.json is written anew.`;
  return inSkills
    ? found(plugin, 'for this user')
    : found(plugin, 'for this user', { level: 'warn', topic, text, fix });
}

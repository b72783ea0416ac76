// The settings and variables that decide whether the client loads the guard.

import { type Env, isOn } from '../../policy/provider.js';
import { effectiveEnv } from '../../state/settings-files.js';
import { objectAt } from './json-file.js';
import { decidingFile, type SettingsFile, sourceOfVariable } from './settings.js';

export const PLUGIN_ID = 'cofferdam@cofferdam';

/** What stops a user's plugin from loading. */
export interface PluginOff {
  what: string;
  source: string;
}

export function pluginOffModes(shell: Env, settingsFiles: readonly SettingsFile[]): PluginOff[] {
  const env = effectiveEnv(shell, settingsFiles);
  const variables = ['CLAUDE_CODE_SIMPLE', 'CLAUDE_CODE_SAFE_MODE', 'CLAUDE_CODE_RESTRICTED']
    .filter((name) => isOn(env[name]))
    .map((what) => ({ what, source: sourceOfVariable(what, settingsFiles) }));
  const managed = settingsFiles.filter(({ scope }) => scope === 'managed');
  const keyIfOn = (what: string, among: readonly SettingsFile[]): PluginOff[] => {
    const file = decidingFile(what, among);
    return file?.settings[what] === true ? [{ what, source: file.source }] : [];
  };
  return [...variables, ...keyIfOn('disableAllHooks', settingsFiles), ...keyIfOn('allowManagedHooksOnly', managed)];
}

/** The organisation turns the guard on, and the client lets no other copy take its place. */
export function isManagedInstall(settingsFiles: readonly SettingsFile[]): boolean {
  return settingsFiles.some(
    ({ scope, settings }) => scope === 'managed' && objectAt(settings, 'enabledPlugins')[PLUGIN_ID] === true,
  );
}

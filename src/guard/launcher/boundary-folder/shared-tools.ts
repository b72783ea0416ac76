// What a boundary's next launch would share with the user's default folder. It writes nothing.
import { basename, join } from 'node:path';
import type { Boundary } from '../../policy/config.js';
import { readDocument } from '../../state/state.js';
import { FOLDER_RECORD } from '../../state/transcripts.js';
import type { ClientFolders } from '../client-files/folders.js';
import { objectAt, readJsonObject } from '../client-files/json-file.js';
import { PLUGIN_ID } from '../client-files/plugin-off.js';
import type { JsonEntry } from './copied-keys.js';
import { type SettingsCopy, settingsCopy, stateCopy } from './copied-settings.js';
import { actionOf, splitHooks } from './hook-lists.js';
import { digestOf, followUser, lastCopyIn, NO_COPY, valueAt } from './kept-changes.js';
import { GUARD_SKILL, sharedSkills } from './linked-tools.js';

export interface SharedTool {
  kind: 'MCP server' | 'hook' | 'skill' | 'plugin';
  /** A hook's is its event. */
  name: string;
  /** What it runs or calls. This may hold a secret. */
  action: string;
}

function sharedServers({ entries }: SettingsCopy, own: Record<string, unknown>): SharedTool[] {
  // A project's own server is used in one folder, and so in one boundary.
  return entries
    .filter(([path, server]) => path[0] === 'mcpServers' && digestOf(valueAt(own, path)) === digestOf(server))
    .map(([[, name = ''], server]) => ({ kind: 'MCP server', name, action: JSON.stringify(server) }));
}

function sharedHooks(
  { entries, withheld = [], credentials }: SettingsCopy,
  own: Record<string, unknown>,
): SharedTool[] {
  const hooksIn = (among: readonly JsonEntry[]) =>
    among
      .filter(([[key]]) => key === 'hooks')
      .flatMap(([path, groups]) => splitHooks([groups].flat()).map((hook) => ({ path, hook })));
  const kept = hooksIn(entries).filter(({ path, hook }) =>
    splitHooks([valueAt(own, path)].flat()).some((other) => digestOf(other) === digestOf(hook)),
  );
  return [...kept, ...hooksIn(withheld)].map(({ path: [, name = ''], hook }) => {
    const action = actionOf(hook);
    return { kind: 'hook', name, action: credentials[/COFFERDAM_COMMAND_\w+/.exec(action)?.[0] ?? ''] ?? action };
  });
}

export async function findSharedTools(
  { takes }: Boundary,
  folder: string,
  folders: ClientFolders,
): Promise<SharedTool[]> {
  const record = await readDocument(folders.state, `claude/${basename(folder)}/${FOLDER_RECORD}`);
  function refreshed(name: string, { entries }: SettingsCopy): Record<string, unknown> {
    const present = readJsonObject(join(folder, name));
    const own = present ?? {};
    followUser(own, entries, present ? lastCopyIn(record, name) : NO_COPY);
    return own;
  }
  const state = stateCopy(readJsonObject(folders.stateFile) ?? {}, () => [], takes);
  const userSettings = readJsonObject(join(folders.config, 'settings.json')) ?? {};
  const settings = settingsCopy(userSettings, () => [], takes);
  const ownSettings = refreshed('settings.json', settings);
  const skills = [...sharedSkills(folders.config, folder, takes?.skills, objectAt(record, 'skills')).keys()];
  const plugins = Object.entries(objectAt(userSettings, 'enabledPlugins'))
    .filter(([id, isOn]) => isOn && id !== PLUGIN_ID && objectAt(ownSettings, 'enabledPlugins')[id])
    .map(([name]): SharedTool => ({ kind: 'plugin', name, action: '' }));
  return [
    ...sharedServers(state, refreshed('.claude.json', state)),
    ...sharedHooks(settings, ownSettings),
    ...skills.filter((name) => name !== GUARD_SKILL).map((name): SharedTool => ({ kind: 'skill', name, action: '' })),
    ...plugins,
  ];
}

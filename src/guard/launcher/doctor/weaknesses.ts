// What makes the guard weaker than it could be on this machine.

import { constants, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { canAccess, findProgram } from '../../../base/programs.js';
import { shellQuote } from '../../../base/text.js';
import { resolvePath } from '../../policy/path.js';
import { type Env, unknownSwitches } from '../../policy/provider.js';
import { effectiveEnv, variablesOf } from '../../state/settings-files.js';
import type { ClientFolders } from '../client-files/folders.js';
import { objectAt } from '../client-files/json-file.js';
import { isManagedInstall, PLUGIN_ID, pluginOffModes } from '../client-files/plugin-off.js';
import { loadedByClient, readSettingsFiles, type SettingsFile, sourceOfVariable } from '../client-files/settings.js';
import { dialectOf, IN_PROCESS_SINCE, type Problem } from './diagnosis.js';

function nodeOnPath({ PATH = '' }: Env): string | undefined {
  const name = process.platform === 'win32' ? 'node.exe' : 'node';
  const folders = PATH.split(delimiter).filter((folder) => folder !== '');
  return findProgram(name, folders);
}

function inClient(version: string | undefined, env: Env): Problem[] {
  const early = dialectOf(version) === 'early';
  const old: Problem = {
    level: 'warn',
    topic: 'client',
    text: `Claude Code ${version} is too old for in-process hooks, so /compact, /btw and other side requests are not held.`,
    fix: `Update it to ${IN_PROCESS_SINCE} or later with \`claude update\`.`,
  };
  const noNode: Problem = {
    level: early ? 'fail' : 'warn',
    topic: 'node',
    text: `There is no Node on PATH, and the command hooks need it: they are ${early ? "this client's only guard" : 'the fallback'}.`,
    fix: 'Install Node 20 or later, and put it on PATH.',
  };
  return [...(early ? [old] : []), ...(nodeOnPath(env) ? [] : [noNode])];
}

function inSettings(shell: Env, settingsFiles: readonly SettingsFile[]): Problem[] {
  const managed = isManagedInstall(settingsFiles);
  const off = pluginOffModes(shell, settingsFiles).filter(({ what, source }) => {
    const byPolicy = settingsFiles.some((file) => file.scope === 'managed' && file.source === source);
    return !managed || (byPolicy && what === 'disableAllHooks');
  });
  const choice = settingsFiles.findLast(({ settings }) => PLUGIN_ID in objectAt(settings, 'enabledPlugins'));
  if (choice && objectAt(choice.settings, 'enabledPlugins')[PLUGIN_ID] === false) {
    off.push({ what: `"${PLUGIN_ID}": false`, source: choice.source });
  }
  const topic = 'settings';
  return [
    ...off.map(
      ({ what, source }): Problem => ({
        level: 'fail',
        topic,
        text: `${what} in ${source} turns the guard off.`,
        fix: `Remove it from ${source}.`,
      }),
    ),
    ...unknownSwitches(effectiveEnv(shell, settingsFiles)).map(
      (name): Problem => ({
        level: 'warn',
        topic: 'provider',
        text: `${name} is on in ${sourceOfVariable(name, settingsFiles)}. If it selects a provider, the guard will not notice.`,
        fix: 'Unset it, or upgrade Cofferdam.',
      }),
    ),
  ];
}

function inFile({ state, env, config }: ClientFolders, { scope, source, settings, fault }: SettingsFile): Problem[] {
  const topic = 'settings';
  if (fault) {
    const text = `${fault} Claude Code passes over all of it.`;
    return [{ level: 'warn', topic, text, fix: 'Mend it: JSON has no comments and no trailing commas.' }];
  }
  const variables = variablesOf(settings);
  const moves = (name: string): boolean =>
    name.startsWith('COFFERDAM_') || (/^(HOME|USERPROFILE)$/.test(name) && !env.COFFERDAM_HOME);
  const isProject = (scope === 'project' || scope === 'local') && source !== join(config, 'settings.json');
  const name = isProject && Object.keys(variables).find(moves);
  if (name) {
    const text = `${source} sets ${name}, which a project may not, so the guard blocks every prompt here.`;
    return [{ level: 'fail', topic, text, fix: `Remove it from ${source}.` }];
  }
  const root = variables.COFFERDAM_HOME;
  if (!root || resolvePath(root, '.', state.home) === state.root) return [];
  const text = `${source} gives the guard the state folder ${root}, and this command uses ${state.root}.`;
  return [{ level: 'warn', topic, text, fix: 'Set the same COFFERDAM_HOME in your shell, or remove it there.' }];
}

function inState({ state: { root } }: ClientFolders): Problem[] {
  const facts = canAccess(root, constants.F_OK) ? statSync(root) : undefined;
  if (!facts) return [];
  const topic = 'state';
  const path = shellQuote(root);
  if (!facts.isDirectory())
    return [{ level: 'fail', topic, text: `${root} is not a folder.`, fix: 'Move it away, or set COFFERDAM_HOME.' }];
  if (!canAccess(root, constants.R_OK | constants.W_OK | constants.X_OK)) {
    const text = `${root} cannot be written, so every prompt in a boundary is blocked.`;
    return [{ level: 'fail', topic, text, fix: `Make it yours and run \`chmod 700 ${path}\`, or set COFFERDAM_HOME.` }];
  }
  if (process.platform === 'win32' || (facts.mode & 0o077) === 0) return [];
  const text = `The permissions of ${root} (${(facts.mode & 0o777).toString(8)}) open it to other users.`;
  return [{ level: facts.mode & 0o022 ? 'fail' : 'warn', topic, text, fix: `Run \`chmod 700 ${path}\`.` }];
}

export async function findWeaknesses(
  folders: ClientFolders,
  version: string | undefined,
  cwd: string,
): Promise<Problem[]> {
  const files = await readSettingsFiles(folders, cwd, dialectOf(version));
  const settingsFiles = loadedByClient(files);
  return [
    ...inClient(version, effectiveEnv(folders.env, settingsFiles)),
    ...inSettings(folders.env, settingsFiles),
    ...files.flatMap((file) => inFile(folders, file)),
    ...inState(folders),
  ];
}

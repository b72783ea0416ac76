// What makes the guard weaker than it could be on this machine.
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { shellQuote } from '../../base/text.js';
import { type Env, unknownSwitches } from '../../boundary/provider.js';
import { versionAtLeast } from '../../client/find.js';
import type { Folders } from '../folders.js';
import { objectAt } from '../json-file.js';
import {
  effectiveEnv,
  isManagedInstall,
  type Layer,
  PLUGIN_ID,
  pluginOffModes,
  readLayers,
  sourceOfVariable,
} from '../settings.js';
import { IN_PROCESS_SINCE, type Problem } from './finding.js';

function can(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}

function nodeOnPath({ PATH = '' }: Env): string | undefined {
  const name = process.platform === 'win32' ? 'node.exe' : 'node';
  const folders = PATH.split(delimiter).filter((folder) => folder !== '');
  return folders.map((folder) => join(folder, name)).find((path) => can(path, constants.X_OK));
}

function inClient(version: string | undefined, env: Env): Problem[] {
  const early = version !== undefined && !versionAtLeast(version, IN_PROCESS_SINCE);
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

function inSettings(shell: Env, layers: readonly Layer[]): Problem[] {
  const managed = isManagedInstall(layers);
  const off = pluginOffModes(shell, layers).filter(({ what, source }) => {
    const byPolicy = layers.some((layer) => layer.scope === 'managed' && layer.source === source);
    return !managed || (byPolicy && what === 'disableAllHooks');
  });
  const choice = layers.findLast(({ settings }) => PLUGIN_ID in objectAt(settings, 'enabledPlugins'));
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
    ...layers.flatMap(({ fault }): Problem[] =>
      fault ? [{ level: 'warn', topic, text: fault, fix: 'Mend it: what it sets is unknown.' }] : [],
    ),
    ...unknownSwitches(effectiveEnv(shell, layers)).map(
      (name): Problem => ({
        level: 'warn',
        topic: 'provider',
        text: `${name} is on in ${sourceOfVariable(name, layers)}. If it selects a provider, the guard will not notice.`,
        fix: 'Unset it, or upgrade Cofferdam.',
      }),
    ),
  ];
}

function inState({ state: { root } }: Folders): Problem[] {
  const facts = can(root, constants.F_OK) ? statSync(root) : undefined;
  if (!facts) return [];
  const [topic, path] = ['state', shellQuote(root)];
  if (!facts.isDirectory())
    return [{ level: 'fail', topic, text: `${root} is not a folder.`, fix: 'Move it away, or set COFFERDAM_HOME.' }];
  if (!can(root, constants.R_OK | constants.W_OK | constants.X_OK)) {
    const text = `${root} cannot be written, so every prompt in a boundary is blocked.`;
    return [{ level: 'fail', topic, text, fix: `Make it yours and run \`chmod 700 ${path}\`, or set COFFERDAM_HOME.` }];
  }
  if (process.platform === 'win32' || (facts.mode & 0o077) === 0) return [];
  const text = `The permissions of ${root} (${(facts.mode & 0o777).toString(8)}) open it to other users.`;
  return [{ level: facts.mode & 0o022 ? 'fail' : 'warn', topic, text, fix: `Run \`chmod 700 ${path}\`.` }];
}

export async function weaknesses(folders: Folders, version: string | undefined, cwd: string): Promise<Problem[]> {
  const layers = await readLayers(folders.config, cwd);
  return [
    ...inClient(version, effectiveEnv(folders.env, layers)),
    ...inSettings(folders.env, layers),
    ...inState(folders),
  ];
}

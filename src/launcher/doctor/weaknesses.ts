// What makes the guard weaker than it could be on this machine.
import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { shellQuote } from '../../base/text.js';
import { resolvePath } from '../../boundary/path.js';
import { type Env, unknownSwitches } from '../../boundary/provider.js';
import type { Folders } from '../folders.js';
import { objectAt } from '../json-file.js';
import {
  effectiveEnv,
  isManagedInstall,
  type Layer,
  PLUGIN_ID,
  pluginOffModes,
  readLayers,
  sound,
  sourceOfVariable,
  variablesOf,
} from '../settings.js';
import { dialectOf, IN_PROCESS_SINCE, type Problem } from './finding.js';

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

function inFile({ state, env, config }: Folders, { scope, source, settings, fault }: Layer): Problem[] {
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
  const files = await readLayers(folders, cwd, dialectOf(version));
  const layers = sound(files);
  return [
    ...inClient(version, effectiveEnv(folders.env, layers)),
    ...inSettings(folders.env, layers),
    ...files.flatMap((file) => inFile(folders, file)),
    ...inState(folders),
  ];
}

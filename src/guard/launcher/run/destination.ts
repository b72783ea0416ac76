// Where `cofferdam run` is going: the boundary, its config folder, and the environment that leads there.

import { realpathSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { CofferdamError } from '../../../base/errors.js';
import type { JsonObject } from '../../../base/json.js';
import { type Boundary, findBoundary, type GuardConfig, identityOf } from '../../policy/config.js';
import { describePlace, ownersOf, type SessionPlace } from '../../policy/place.js';
import { detectProvider, type Env, PROVIDERS, SWITCHES } from '../../policy/provider.js';
import { findPlace } from '../../state/locate.js';
import { spellingFinder } from '../../state/repository.js';
import { effectiveEnv, variablesOf } from '../../state/settings-files.js';
import { loadGuardConfig, type State } from '../../state/state.js';
import { folderFor } from '../boundary-folder/prepare.js';
import { type BoundaryFolder, type ClientFolders, foldersOf, listBoundaryFolders } from '../client-files/folders.js';
import { parseJsonObject, readJsonObject } from '../client-files/json-file.js';
import { mergeSettings, readSettingsFiles, type SettingsFile, withSettingsOption } from '../client-files/settings.js';
import type { ClientArguments } from './client-arguments.js';
import { type ForcedEnv, forcedEnvForBoundary, forcedEnvForOpen } from './forced-env.js';

export const OPEN = 'open';

export interface Destination {
  folders: ClientFolders;
  config: GuardConfig;
  place: SessionPlace;
  /** The boundary's name, or `open`. */
  name: string;
  /** False for an open session that nobody asked for, whose settings are left as they are. */
  chosen: boolean;
  /** The config folder that the client gets. */
  folder: string;
  boundaryFolders: BoundaryFolder[];
  /** The working folder, as the shell spells it and with links followed. */
  cwds: [string, ...string[]];
  /** Those, and in a git worktree their places in the main checkout. */
  cwdSpellings: string[];
  /** The user's own `--settings`, merged. */
  givenSettings: JsonObject;
  /** The settings files that the client would read without us, and `givenSettings`. */
  settingsFiles: SettingsFile[];
  /** The variables that lead there, whatever the shell and the settings files say. */
  forcedEnv: ForcedEnv;
}

export function workingFolders(cwd: string, { PWD }: Env): [string, ...string[]] {
  try {
    return PWD && isAbsolute(PWD) && PWD !== cwd && realpathSync(PWD) === cwd ? [cwd, PWD] : [cwd];
  } catch {
    return [cwd];
  }
}

/** Each value is a JSON object or the path of a file. */
function mergeSettingsOptions(values: readonly string[], cwd: string): JsonObject {
  let merged: JsonObject = {};
  for (const value of values) {
    const inline = value.trimStart().startsWith('{');
    const given = inline ? parseJsonObject(value, '--settings') : value && readJsonObject(resolve(cwd, value));
    if (!given) throw new CofferdamError(`--settings names no file: "${value}".`, 'Give a JSON file or a JSON object.');
    merged = mergeSettings(merged, given);
  }
  return merged;
}

function namedBoundary(name: string, config: GuardConfig): Boundary | undefined {
  const boundary = findBoundary(config, name);
  if (boundary || name === OPEN) return boundary;
  const own = Object.keys(PROVIDERS).filter((provider) => findBoundary(config, provider));
  const names = new Set([...config.boundaries.map((known) => known.name), ...own, OPEN]);
  throw new CofferdamError(
    `There is no boundary "${name}".`,
    `Use one of ${[...names].join(', ')}, or add it to boundaries.json.`,
  );
}

/** The working folder's boundary, or else the one that the environment is in. */
async function pickBoundary(
  state: State,
  cwds: readonly string[],
  ambient: Env,
  config: GuardConfig,
): Promise<Boundary | undefined> {
  const owners = ownersOf(cwds, config);
  if (owners.length === 1) return owners[0];
  const { boundary } = await findPlace(state, ambient, config);
  if (owners.length === 0 || owners.some(({ name }) => name === boundary?.name)) return boundary;
  const names = owners.map(({ name }) => name);
  throw new CofferdamError(
    `This folder belongs to ${names.join(' and ')}.`,
    `Choose one, as in \`cofferdam run ${names[0]}\`.`,
  );
}

/** Managed settings beat ours, and a variable that we leave alone may lead into a named boundary. */
async function checkedPlace(
  state: State,
  wanted: Boundary | undefined,
  shell: Env,
  settingsFiles: SettingsFile[],
  forcedEnv: ForcedEnv,
  config: GuardConfig,
): Promise<SessionPlace> {
  const managed = settingsFiles.filter(({ scope }) => scope === 'managed');
  const env = effectiveEnv({ ...effectiveEnv(shell, settingsFiles), ...forcedEnv }, managed);
  const place = await findPlace(state, env, config);
  if (place.boundary?.name === wanted?.name) return place;
  const deciding = [...SWITCHES, ...PROVIDERS[place.provider].identity];
  const policy = managed.findLast(({ settings }) => deciding.some((name) => name in variablesOf(settings)));
  const cause = `This session would be ${describePlace(place)}, not in "${wanted?.name ?? OPEN}",`;
  if (policy) throw new CofferdamError(`${cause} because of ${policy.source}.`, 'Ask whoever manages this machine.');
  if (wanted?.apiKeyHashes) {
    throw new CofferdamError(`${cause} because it lacks that boundary's key.`, 'Set ANTHROPIC_API_KEY to it.');
  }
  const variables = place.boundary ? identityOf(place.boundary).map(([name]) => name) : [detectProvider(env).switch];
  throw new CofferdamError(
    `${cause} because of ${variables.join(' and ') || 'its environment'}.`,
    `Use \`cofferdam run ${place.boundary?.name ?? OPEN}\`, or change that in your shell or settings.`,
  );
}

/** With no `name`, the boundary is picked. It writes nothing. */
export async function findDestination(
  name: string | undefined,
  args: ClientArguments,
  env: Env,
  cwd: string,
): Promise<Destination> {
  const folders = foldersOf(env);
  const config = await loadGuardConfig(folders.state);
  const files = await readSettingsFiles(folders, cwd);
  const givenSettings = mergeSettingsOptions(args.settings, cwd);
  // `--setting-sources` chooses only among the user's and the project's files.
  const loaded = files.filter(
    ({ scope }) => scope === 'managed' || scope === 'state' || (args.sources?.includes(scope) ?? true),
  );
  const settingsFiles = withSettingsOption(loaded, '--settings', givenSettings);
  const ambient = effectiveEnv(folders.env, settingsFiles);
  const cwds = workingFolders(cwd, env);
  const cwdSpellings = [...new Set((await Promise.all(cwds.map(spellingFinder(folders.state)))).flat())];

  const boundary =
    name === undefined ? await pickBoundary(folders.state, cwdSpellings, ambient, config) : namedBoundary(name, config);
  let forcedEnv: ForcedEnv = {};
  if (boundary) forcedEnv = forcedEnvForBoundary(boundary, ambient, config);
  // Nobody asked for the open side when it is only picked, so a switch in a place that we cannot see must still work.
  else if (name !== undefined) forcedEnv = forcedEnvForOpen(ambient, config);
  const place = await checkedPlace(folders.state, boundary, folders.env, settingsFiles, forcedEnv, config);
  const boundaryFolders = await listBoundaryFolders(folders, config);
  const folder = boundary ? folderFor(boundary, folders, boundaryFolders) : folders.config;
  return {
    folders,
    config,
    place,
    name: boundary?.name ?? OPEN,
    chosen: boundary !== undefined || name !== undefined,
    folder,
    boundaryFolders,
    cwds,
    cwdSpellings,
    givenSettings,
    settingsFiles,
    forcedEnv,
  };
}

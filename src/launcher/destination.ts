// Where `cofferdam run` is going: the boundary, its config folder, and the environment that leads there.
import { realpathSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { CofferdamError } from '../base/errors.js';
import type { JsonObject } from '../base/json.js';
import { type Boundary, type Config, findBoundary, identityOf } from '../boundary/config.js';
import { describePlace, locate, ownersOf, type Place } from '../boundary/place.js';
import { detectProvider, type Env, PROVIDERS, SWITCHES } from '../boundary/provider.js';
import { loadConfig } from '../state/state.js';
import { folderFor } from './boundary-folder.js';
import type { ClientArguments } from './client-arguments.js';
import { type BoundaryFolder, type Folders, foldersOf, listBoundaryFolders } from './folders.js';
import { parseJsonObject, readJsonObject } from './json-file.js';
import { openPins, type Pins, pinsFor } from './pins.js';
import { effectiveEnv, type Layer, mergeSettings, readLayers, variablesOf, withFlagLayer } from './settings.js';

export const OPEN = 'open';

export interface Destination {
  folders: Folders;
  config: Config;
  place: Place;
  /** The boundary's name, or `open`. */
  name: string;
  /** The config folder that the client gets. */
  folder: string;
  boundaryFolders: BoundaryFolder[];
  /** The working folder, as the shell spells it and with links followed. */
  cwds: [string, ...string[]];
  /** The user's own `--settings`, merged. */
  own: JsonObject;
  /** The settings files that the client would read without us, and `own`. */
  layers: Layer[];
  pins: Pins;
}

export function workingFolders(cwd: string, { PWD }: Env): [string, ...string[]] {
  try {
    return PWD && isAbsolute(PWD) && PWD !== cwd && realpathSync(PWD) === cwd ? [cwd, PWD] : [cwd];
  } catch {
    return [cwd];
  }
}

async function ownSettings(values: readonly string[], cwd: string): Promise<JsonObject> {
  let merged: JsonObject = {};
  for (const value of values) {
    const inline = value.trimStart().startsWith('{');
    const given = inline
      ? await parseJsonObject(value, '--settings')
      : value && (await readJsonObject(resolve(cwd, value)));
    if (!given) throw new CofferdamError(`--settings names no file: "${value}".`, 'Give a JSON file or a JSON object.');
    merged = mergeSettings(merged, given);
  }
  return merged;
}

function named(name: string, config: Config): Boundary | undefined {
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
function picked(cwds: readonly string[], ambient: Env, config: Config): Boundary | undefined {
  const owners = ownersOf(cwds, config);
  if (owners.length === 1) return owners[0];
  const { boundary } = locate(ambient, config);
  if (owners.length === 0 || owners.some(({ name }) => name === boundary?.name)) return boundary;
  const names = owners.map(({ name }) => name);
  throw new CofferdamError(
    `This folder belongs to ${names.join(' and ')}.`,
    `Choose one, as in \`cofferdam run ${names[0]}\`.`,
  );
}

/** Managed settings beat ours, and a variable that we leave alone may lead into a named boundary. */
function arrival(wanted: Boundary | undefined, shell: Env, layers: Layer[], pins: Pins, config: Config): Place {
  const managed = layers.filter(({ scope }) => scope === 'managed');
  const env = effectiveEnv({ ...effectiveEnv(shell, layers), ...pins }, managed);
  const place = locate(env, config);
  if (place.boundary?.name === wanted?.name) return place;
  const deciding = [...SWITCHES, ...PROVIDERS[place.provider].identity];
  const policy = managed.findLast(({ settings }) => deciding.some((name) => name in variablesOf(settings)));
  const cause = `This session would be ${describePlace(place)}, not in "${wanted?.name ?? OPEN}",`;
  if (policy) throw new CofferdamError(`${cause} because of ${policy.source}.`, 'Ask whoever manages this machine.');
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
  const [config, files, own] = await Promise.all([
    loadConfig(folders.state),
    readLayers(folders, cwd),
    ownSettings(args.settings, cwd),
  ]);
  const loaded = files.filter(
    ({ scope }) => scope === 'managed' || scope === 'state' || (args.sources?.includes(scope) ?? true),
  );
  const layers = withFlagLayer(loaded, '--settings', own);
  const [ambient, cwds] = [effectiveEnv(folders.env, layers), workingFolders(cwd, env)];
  const boundary = name === undefined ? picked(cwds, ambient, config) : named(name, config);
  // Nobody asked for the open side when it is only picked, so a switch in a place that we cannot see must still work.
  const pins = boundary ? pinsFor(boundary, ambient, config) : name === undefined ? {} : openPins(ambient, config);
  const place = arrival(boundary, folders.env, layers, pins, config);
  const boundaryFolders = await listBoundaryFolders(folders, config);
  const folder = boundary ? folderFor(boundary, folders, boundaryFolders) : folders.config;
  return { folders, config, place, name: boundary?.name ?? OPEN, folder, boundaryFolders, cwds, own, layers, pins };
}

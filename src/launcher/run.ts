// `cofferdam run`: Claude Code inside a boundary, or outside all of them, with the guard.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CofferdamError } from '../base/errors.js';
import { distPath } from '../base/package.js';
import type { Env } from '../boundary/provider.js';
import { findClient } from '../client/find.js';
import { Admission, type Person } from './admission.js';
import { prepareFolder } from './boundary-folder.js';
import { type ClientArguments, commandKind, readClientArguments, withResumePath } from './client-arguments.js';
import { type Destination, findDestination } from './destination.js';
import { foldersOf, OUTER_CONFIG_VARIABLE } from './folders.js';
import { handOver } from './hand-over.js';
import { launchSettings, settingsArgument } from './launch-settings.js';
import { effectiveEnv, pluginOffModes, sound } from './settings.js';

export interface RunRequest {
  /** Undefined picks it from the working folder or the environment. */
  boundary: string | undefined;
  claude: string | undefined;
  args: readonly string[];
  env: Env;
  cwd: string;
  person: Person;
}

function ownPins({ name, place, folder, folders, pins }: Destination): Record<string, string> {
  // Early clients let a project's settings move the config folder.
  const config = place.boundary ? folder : folders.env.CLAUDE_CONFIG_DIR;
  return {
    ...pins,
    ...(config && { CLAUDE_CONFIG_DIR: config }),
    ...(place.boundary && { [OUTER_CONFIG_VARIABLE]: folders.env.CLAUDE_CONFIG_DIR ?? '' }),
    COFFERDAM_RUN: name,
  };
}

function pluginArguments(): string[] {
  const plugin = distPath('plugin');
  // The client would pass over a plugin that is not there.
  if (existsSync(join(plugin, 'hooks', 'hooks.json'))) return ['--plugin-dir', plugin];
  throw new CofferdamError(`The guard is missing from ${plugin}.`, 'Install Cofferdam again, or run `npm run build`.');
}

/** Admits the launch and readies its folder. Returns the client's arguments, and the credentials that it is lent. */
async function admit(to: Destination, args: ClientArguments, person: Person): Promise<{ rest: string[]; lent: Env }> {
  const admission = new Admission(to, person);
  const resumed = await admission.check(args);
  const settings = pluginOffModes(to.folders.env, sound(to.layers)).map(({ what, source }) => `${what} in ${source}`);
  await admission.checkPluginOff([...args.pluginOff, ...settings]);
  const { boundary } = to.place;
  // The switch that would have led into a boundary may be in there.
  for (const { fault } of boundary ? [] : to.layers) if (fault) person.say(`${fault} This session is in no boundary.`);
  const { fresh = false, lent = {} } = boundary ? await prepareFolder(boundary, to.folder, to.folders, person.say) : {};

  // A fork leaves its source as it was, so an open conversation stays where open sessions can find it.
  const stays = args.fork && resumed?.history.labels.length === 0;
  const moved = resumed && !stays ? await admission.bring(resumed) : undefined;
  if (boundary && (fresh || moved || (args.resume?.kind === 'search' && !resumed))) {
    await admission.offerRest(args.resume !== undefined);
  }
  const path = moved ?? (resumed?.stored.folder === to.folder ? undefined : resumed?.stored.transcript);
  const given = args.resume?.kind === 'named' ? args.resume.value : undefined;
  const byPath = given && path && (!moved || given.toLowerCase() !== resumed?.stored.sessionId);
  return { rest: byPath ? withResumePath(args.rest, given, path) : args.rest, lent };
}

/** Asking costs a start of the client, so it is kept for when our settings alone stand in the way of something. */
function needsProof(to: Destination, args: ClientArguments, pins: Record<string, string>): boolean {
  if (Object.keys(to.own).length === 0) return false;
  const files = to.layers.filter(({ scope }) => scope !== 'flag');
  const variables = effectiveEnv({}, files);
  const contested = Object.entries(pins).some(([name, value]) => (variables[name] ?? value) !== value);
  return contested || args.pluginOff.length > 0 || pluginOffModes(to.folders.env, files).length > 0;
}

/** Resolves to the client's exit status. */
export async function run({ boundary, claude, args: words, env, cwd, person }: RunRequest): Promise<number> {
  const { command } = findClient(claude, env);
  const [kind, args] = [commandKind(words), readClientArguments(words)];
  if (kind === 'shared' && boundary === undefined) return handOver([...command, ...words], foldersOf(env).env);
  const to = await findDestination(boundary, args, env, cwd);
  if (kind === 'shared') return handOver([...command, ...words], to.folders.env);

  const { rest, lent } = await admit(to, args, args.print ? { ...person, confirm: undefined } : person);
  const pins = ownPins(to);
  const set = Object.entries(pins).map(([name, value]) => [name, value || undefined]);
  const clientEnv = { ...to.folders.env, ...lent, ...Object.fromEntries(set) };
  if (kind === 'other') return handOver([...command, ...words], clientEnv);
  const settings = launchSettings(to, pins);
  if (needsProof(to, args, pins)) {
    const { checkSettingsTaken } = await import('./settings-taken.js');
    await checkSettingsTaken(to, command, settings, clientEnv);
  }
  const ours = [...pluginArguments(), '--settings', settingsArgument(to, settings)];
  return handOver([...command, ...rest.toSpliced(kind === 'session' ? 1 : 0, 0, ...ours)], clientEnv);
}

/** `run BOUNDARY --move-in`: moves the boundary's conversations out of the default folder, and starts nothing. */
export async function moveIn({ boundary, env, cwd, person }: RunRequest): Promise<void> {
  const to = await findDestination(boundary, readClientArguments([]), env, cwd);
  if (!to.place.boundary)
    throw new CofferdamError('Open conversations stay in the default folder.', 'Name a boundary.');
  await prepareFolder(to.place.boundary, to.folder, to.folders, person.say);
  await new Admission(to, person).moveRest();
}

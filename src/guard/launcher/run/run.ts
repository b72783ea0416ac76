// `cofferdam run`: Claude Code inside a boundary, or outside all of them, with the guard.

import { join } from 'node:path';
import { isatty } from 'node:tty';
import { CofferdamError } from '../../../base/errors.js';
import { findClient } from '../../client/find.js';
import type { Env } from '../../policy/provider.js';
import { sealSettings } from '../../seal/variables.js';
import { effectiveEnv } from '../../state/settings-files.js';
import { type PreparedFolder, prepareFolder } from '../boundary-folder/prepare.js';
import { foldersOf } from '../client-files/folders.js';
import { pluginOffModes } from '../client-files/plugin-off.js';
import { loadedByClient, mergeSettings } from '../client-files/settings.js';
import type { ConversationWithHistory } from '../conversations/find.js';
import { askBuildFor, folderOfBuild } from '../install/release.js';
import type { Person } from '../person.js';
import { isToolShell } from '../tool-shell.js';
import { runFailingIfBlocked } from './blocked-run.js';
import { type ClientArguments, commandKind, readClientArguments, withResumePath } from './client-arguments.js';
import { type Destination, findDestination } from './destination.js';
import { environmentOf, forcedEnvOfSession } from './environment.js';
import { runInForeground } from './foreground.js';
import { foreignToSession } from './left-behind.js';
import { moveInAll, moveInResumed, offerMoveIn } from './move-in.js';
import { confirmEntry, offerAdoption, refuseCaller, refuseCrossing, refusePluginOff } from './refusals.js';
import { findResumed } from './resumed.js';
import { planSeal } from './sealed.js';
import { sessionSettings, settingsArgument } from './session-settings.js';
import { checkSettingsAccepted } from './settings-accepted.js';

export interface RunRequest {
  /** Undefined picks it from the working folder or the environment. */
  boundary: string | undefined;
  claude: string | undefined;
  /** `--sealed`. boundaries.json may ask for a seal without it. */
  sealed?: boolean;
  args: readonly string[];
  env: Env;
  cwd: string;
  person: Person;
}

/** What would turn the guard off, as a message names it. */
function pluginOffIn(to: Destination, args: ClientArguments): string[] {
  const inSettings = pluginOffModes(to.folders.env, loadedByClient(to.settingsFiles));
  return [...args.pluginOff, ...inSettings.map(({ what, source }) => `${what} in ${source}`)];
}

/** Undefined for an open session, which uses the default folder as it is. */
export async function prepareFolderOf(to: Destination, person: Person): Promise<PreparedFolder | undefined> {
  const { boundary } = to.place;
  return boundary && prepareFolder(boundary, to.folder, to.folders, (own) => foreignToSession(to, own), person.say);
}

/** Throws when the session may not start. Returns the conversation that it resumes. */
async function checkSession(
  to: Destination,
  args: ClientArguments,
  person: Person,
): Promise<ConversationWithHistory | undefined> {
  const found = await findResumed(to, args.resume);
  // Only a person may adopt, and an agent's tool may have a terminal too.
  const resumed = found && (isToolShell(to.folders.env) ? found : await offerAdoption(to, found, person));
  await refuseCrossing(to, resumed, person);
  await refusePluginOff(to, pluginOffIn(to, args), person);

  if (!to.place.boundary) {
    // The switch that would have led into a boundary may be in a file that cannot be read.
    for (const { fault } of to.settingsFiles) if (fault) person.say(`${fault} This session is in no boundary.`);
  }
  return resumed;
}

/** The client's arguments, with the transcript's path wherever the given name would no longer find it. */
function argumentsToResume(
  to: Destination,
  args: ClientArguments,
  { stored }: ConversationWithHistory,
  movedTo?: string,
): string[] {
  if (args.resume?.kind !== 'named') return args.rest;
  const given = args.resume.value;
  const foundAsGiven = movedTo ? given.toLowerCase() === stored.sessionId : stored.folder === to.folder;
  return foundAsGiven ? args.rest : withResumePath(args.rest, given, movedTo ?? stored.transcript);
}

/** Readies the config folder. Returns the client's arguments, and what the folder's copies lack. */
async function prepareSession(
  to: Destination,
  args: ClientArguments,
  atTerminal: Person,
): Promise<{ rest: string[]; prepared: PreparedFolder | undefined }> {
  // A `-p` run is spared every question but the one whose default would send something.
  const person = args.print ? { ...atTerminal, confirm: undefined } : atTerminal;
  const resumed = await checkSession(to, args, person);
  if (resumed) await confirmEntry(to, resumed, atTerminal);
  const prepared = await prepareFolderOf(to, person);

  // A fork leaves its source as it was, so an open conversation stays where open sessions can find it.
  const stays = args.fork && resumed?.history.labels.length === 0;
  const movedTo = resumed && !stays ? await moveInResumed(to, resumed, person) : undefined;

  // The client's picker sees only its own config folder.
  const usesPicker = args.resume?.kind === 'search' && !resumed;
  if (prepared && (prepared.fresh || movedTo || usesPicker)) await offerMoveIn(to, person, args.resume);
  return { rest: resumed ? argumentsToResume(to, args, resumed, movedTo) : args.rest, prepared };
}

/** Asking costs a start of the client, so it is kept for when our settings alone stand in the way of something. */
function dependsOnOurSettings(to: Destination, args: ClientArguments, forcedEnv: Record<string, string>): boolean {
  if (Object.keys(to.givenSettings).length === 0) return false;
  const files = to.settingsFiles.filter(({ scope }) => scope !== 'flag');
  const variables = effectiveEnv({}, files);
  const contested = Object.entries(forcedEnv).some(([name, value]) => (variables[name] ?? value) !== value);
  return contested || args.pluginOff.length > 0 || pluginOffModes(to.folders.env, files).length > 0;
}

/** Resolves to the client's exit status. */
export async function run({
  boundary,
  claude,
  sealed = false,
  args: words,
  env,
  cwd,
  person,
}: RunRequest): Promise<number> {
  const client = findClient(claude, env);
  const { command } = client;
  const kind = commandKind(words);
  const args = readClientArguments(words);
  if (kind === 'shared' && boundary === undefined) return runInForeground([...command, ...words], foldersOf(env).env);
  const found = await findDestination(boundary, args, env, cwd);
  if (kind === 'shared') return runInForeground([...command, ...words], found.folders.env);

  const seal = await planSeal(found, sealed, person);
  await refuseCaller(found, env, person);

  // The client is asked while its folder is made ready.
  const ambient = effectiveEnv(found.folders.env, loadedByClient(found.settingsFiles));
  const build = askBuildFor(client, ambient, found.folders.stateFile, join(found.folder, '.claude.json'));
  const { rest, prepared } = await prepareSession(found, args, person);
  const to = { ...found, givenSettings: mergeSettings(prepared?.withheld ?? {}, found.givenSettings) };
  const forcedEnv = forcedEnvOfSession(to);
  const clientEnv = environmentOf(to, prepared?.credentials ?? {}, forcedEnv);
  if (kind === 'other') return runInForeground([...command, ...words], clientEnv, { seal });
  const unsealed = await sessionSettings(to, forcedEnv, pluginOffIn(to, args).length > 0);
  const settings = seal ? mergeSettings(unsealed, sealSettings(seal)) : unsealed;
  if (dependsOnOurSettings(to, args, forcedEnv)) await checkSettingsAccepted(to, command, unsealed, clientEnv);
  const ours = ['--plugin-dir', folderOfBuild(await build), '--settings', settingsArgument(to, settings)];
  // A command that starts conversations must stay the first word.
  const position = kind === 'session' ? 1 : 0;
  const line = [...command, ...rest.toSpliced(position, 0, ...ours)];
  // An SDK gives no `-p`: a pipe is enough for the client.
  const isHeadless = kind === undefined && (args.print || !isatty(1));
  return isHeadless
    ? runFailingIfBlocked(line, clientEnv, args.format, person, seal)
    : runInForeground(line, clientEnv, { seal });
}

/** `run BOUNDARY --move-in`: moves the boundary's conversations out of the default folder, and starts nothing. */
export async function moveIn({ boundary, env, cwd, person }: RunRequest): Promise<void> {
  const to = await findDestination(boundary, readClientArguments([]), env, cwd);
  if (!to.place.boundary)
    throw new CofferdamError('Open conversations stay in the default folder.', 'Name a boundary.');
  await prepareFolderOf(to, person);
  await moveInAll(to, person);
}

// The client's own `claude plugin` commands.

import { CofferdamError, messageOf } from '../../../base/errors.js';
import { isObject, type JsonObject, parseObject, stringIn } from '../../../base/json.js';
import type { Client } from '../../client/find.js';
import { type Finished, runHeadless } from '../../client/headless.js';
import type { ClientFolders } from '../client-files/folders.js';
import { PLUGIN_ID } from '../client-files/plugin-off.js';
import { settingsPath } from './places.js';

const COMMAND_LIMIT_MS = 120_000;
const IDS = [PLUGIN_ID, 'cofferdam@skills-dir'];

/** Nothing can listen on port 0. */
const NO_WAY_OUT = 'http://127.0.0.1:0';
/** For a client that is only asked a question or given a local folder: it has nothing to send. */
export const OFFLINE = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  ...Object.fromEntries(['HTTPS_PROXY', 'https_proxy', 'HTTP_PROXY', 'http_proxy'].map((name) => [name, NO_WAY_OUT])),
  NO_PROXY: '',
  no_proxy: '',
};

function askClient({ command }: Client, { env }: ClientFolders, cwd: string, args: string[]): Promise<Finished> {
  const signal = AbortSignal.timeout(COMMAND_LIMIT_MS);
  return runHeadless({ command, args: ['plugin', ...args], cwd, env: { ...env, ...OFFLINE }, signal }).catch(
    (error) => ({
      status: 1,
      stdout: '',
      stderr: messageOf(error),
    }),
  );
}

/**
 * The folder from which the client says that it loads the guard in `cwd`. Throws when it loads none. Its files do not
 * settle that: it passes over a whole settings file for one value that it does not accept.
 */
export async function loadedCopy(client: Client, folders: ClientFolders, cwd: string): Promise<string> {
  const { stdout, stderr } = await askClient(client, folders, cwd, ['list', '--json']);
  const listed = parseObject(`{"plugins":${stdout}}`)?.plugins;
  if (!Array.isArray(listed)) {
    const said = (stderr.trim() || stdout.trim() || 'nothing').slice(0, 300);
    throw new CofferdamError(`\`claude plugin list\` gave no list, but: ${said}`, 'Mend that, and try again.');
  }
  const errorsOf = ({ errors }: JsonObject): unknown[] => (Array.isArray(errors) ? errors : []);
  // The copy that gives way to the other is listed too, as disabled and with an error that says so.
  const enabled = listed.filter(isObject).filter(({ id, enabled }) => IDS.includes(String(id)) && enabled === true);
  const loaded = enabled.find((plugin) => errorsOf(plugin).length === 0);
  const folder = stringIn(loaded, 'readFromFolder') ?? stringIn(loaded, 'installPath');
  if (folder) return folder;
  if (enabled.length > 0) {
    const errors = enabled.flatMap(errorsOf).join('; ').slice(0, 300);
    throw new CofferdamError(`Claude Code cannot load the guard: ${errors}`, 'Run `cofferdam install`.');
  }
  throw new CofferdamError(
    'The guard is installed, but Claude Code does not turn it on here.',
    `Run \`cofferdam install\`. If that does not help, one wrong value may make the client pass over all of ${settingsPath(folders)}: \`claude doctor\` names it.`,
  );
}

export async function pluginCommand(client: Client, folders: ClientFolders, ...args: string[]): Promise<void> {
  const { status, stdout, stderr } = await askClient(client, folders, folders.config, args);
  if (status === 0) return;
  throw new CofferdamError(
    `\`claude plugin ${args.join(' ')}\` failed: ${(stderr.trim() || stdout.trim()).slice(0, 500)}`,
    'Mend that and run this command again; `cofferdam doctor` shows whether the guard is on.',
  );
}

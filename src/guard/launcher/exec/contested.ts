// `run` beats the settings files with `--settings`. Another program starts Claude Code with arguments of its own, and
// there a file's `env` beats the variables that `exec` gives.
import { CofferdamError } from '../../../base/errors.js';
import { describePlace } from '../../policy/place.js';
import type { Env } from '../../policy/provider.js';
import { findPlace } from '../../state/locate.js';
import { effectiveEnv, variablesOf } from '../../state/settings-files.js';
import { loadedByClient, readSettingsFiles } from '../client-files/settings.js';
import type { Destination } from '../run/destination.js';

/** The program chooses which files are loaded, so each is judged alone. Call it once the folder is ready. */
export async function refuseContested(to: Destination, env: Env): Promise<void> {
  const { folders, folder, config, name, cwds } = to;
  const inside = { ...folders, state: { ...folders.state, clientFolder: folder }, stateFile: `${folder}/.claude.json` };
  const files = loadedByClient(await readSettingsFiles(inside, cwds[0]));
  for (const file of files) {
    const place = await findPlace(folders.state, effectiveEnv(env, [file]), config);
    if (place.boundary?.name === name) continue;
    const changed = Object.entries(variablesOf(file.settings)).filter(([key, value]) => value !== (env[key] ?? ''));
    const cause = changed.length > 0 ? file.source : 'its environment';
    throw new CofferdamError(
      `A Claude Code that this program starts would be ${describePlace(place)}, not in "${name}", because of ${cause}.`,
      `Take the variables that choose a provider or an account out of it. \`cofferdam run ${name}\` overrules them.`,
    );
  }
}

// Keeps another provider's or client's model ids and credential helpers out of a session, wherever they are set.
import type { JsonObject } from '../../../base/json.js';
import { effectiveEnv, variablesOf } from '../../state/settings-files.js';
import { foreignSettings } from '../boundary-folder/account-settings.js';
import { type JsonEntry, type JsonPath, refreshCopiedKeys } from '../boundary-folder/copied-keys.js';
import { objectAt } from '../client-files/json-file.js';
import type { SettingsFile } from '../client-files/settings.js';
import type { Destination } from './destination.js';

const isUsers = ({ scope }: SettingsFile): boolean => scope === 'user' || scope === 'state';

/** Of the user's own settings. The shell does not count, since it differs from one launch to the next. */
export function foreignToSession({ settingsFiles, place, config }: Destination, settings: JsonObject): JsonPath[] {
  const env = effectiveEnv({}, settingsFiles.filter(isUsers));
  return foreignSettings(settings, { env, everywhere: true }, place, config);
}

/** The shell's variables that the client does not get. */
export function foreignVariables({ chosen, folders, settingsFiles, place, config }: Destination): string[] {
  if (!chosen) return [];
  const env = { ...effectiveEnv({}, settingsFiles.filter(isUsers)), ...folders.env };
  const paths = foreignSettings({ env: folders.env }, { env, everywhere: false }, place, config);
  return paths.map(([, name = '']) => name);
}

/** `--settings` cannot remove a key, so each gets the value that does nothing. */
function neutralValue([key = '', name]: JsonPath): unknown {
  return key === 'modelOverrides' ? name : '';
}

/** Settings that undo what is foreign in the files that the client reads for itself. A boundary's copy lacks it. */
export function settingsThatUndo(to: Destination): JsonObject {
  if (!to.chosen) return {};
  const undoing: JsonObject = {};
  const valueAt = (settings: JsonObject, [key = '', name]: JsonPath): unknown =>
    name === undefined ? settings[key] : objectAt(settings, key)[name];
  const files = to.settingsFiles.filter((file) => file.scope !== 'managed' && !(to.place.boundary && isUsers(file)));
  for (const [index, file] of files.entries()) {
    if (file.scope === 'flag') continue;
    const origin = { env: variablesOf(file.settings), everywhere: false };
    const decides = (path: JsonPath): boolean =>
      files.slice(index + 1).every(({ settings }) => valueAt(settings, path) === undefined);
    const entries = foreignSettings(file.settings, origin, to.place, to.config)
      // The client joins lists, so nothing takes an item out of one.
      .filter((path) => decides(path) && typeof valueAt(file.settings, path) === 'string')
      .filter(([key, name = '']) => key !== 'env' || !(name in to.forcedEnv))
      .map((path): JsonEntry => [path, neutralValue(path)]);
    refreshCopiedKeys(undoing, [], entries);
  }
  return undoing;
}

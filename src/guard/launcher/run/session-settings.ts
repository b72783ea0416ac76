// The one `--settings` that the client gets. It beats every settings file but the managed ones.

import { createHash } from 'node:crypto';
import { rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { isCredential } from '../../../base/credentials.js';
import type { JsonObject } from '../../../base/json.js';
import { variablesOf } from '../../state/settings-files.js';
import { carriesSecret } from '../boundary-folder/secrets.js';
import { namesIn } from '../client-files/folders.js';
import { jsonText, writeIfChanged } from '../client-files/json-file.js';
import { decidingFile, mergeSettings } from '../client-files/settings.js';
import { denySettings } from './denied-places.js';
import type { Destination } from './destination.js';
import { settingsThatUndo } from './left-behind.js';

/** A background session may be started again from its settings long after we have ended. */
const KEEP_MS = 30 * 24 * 60 * 60 * 1000;

/** Windows takes 32,767 characters for a whole command line. */
const MAX_INLINE_LENGTH = 8000;

/** Before WebFetch reads a page, the client asks Anthropic whether its host is safe, whatever the provider. */
function skipsHostCheck({ place, settingsFiles }: Destination): boolean {
  const own = settingsFiles.filter(({ scope }) => scope === 'user' || scope === 'flag');
  const key = 'skipWebFetchPreflight';
  return place.boundary !== undefined && decidingFile(key, own)?.settings[key] !== false;
}

export async function sessionSettings(
  to: Destination,
  forcedEnv: Record<string, string>,
  pluginOff: boolean,
): Promise<JsonObject> {
  // A helper that exports keys would sign in the profile's stead.
  const exportsKeys = to.place.boundary?.env.AWS_PROFILE && decidingFile('awsCredentialExport', to.settingsFiles);
  const ours = {
    env: forcedEnv,
    enabledPlugins: { 'cofferdam@inline': true },
    ...(exportsKeys && exportsKeys.scope !== 'flag' && { awsCredentialExport: '' }),
    ...(skipsHostCheck(to) && { skipWebFetchPreflight: true }),
  };
  return [settingsThatUndo(to), to.givenSettings, await denySettings(to, pluginOff), ours].reduce(mergeSettings);
}

/** JSON on the command line is there for every user of the machine to read, so what may be secret goes in a file. */
export function settingsArgument({ folders, givenSettings }: Destination, settings: JsonObject): string {
  const secret = Object.entries(variablesOf(settings)).some(
    ([name, value]) => value && (isCredential(name, value) || carriesSecret(value)),
  );
  const inline = JSON.stringify(settings);
  if (!secret && Object.keys(givenSettings).length === 0 && inline.length <= MAX_INLINE_LENGTH) return inline;

  const folder = join(folders.state.root, 'launch');
  const text = jsonText(settings);
  const now = new Date();
  const path = join(folder, `${createHash('sha256').update(text).digest('hex').slice(0, 16)}.json`);
  writeIfChanged(path, text);
  utimesSync(path, now, now);
  for (const old of namesIn(folder).map((name) => join(folder, name))) {
    const used = statSync(old, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (used < now.getTime() - KEEP_MS) rmSync(old, { force: true });
  }
  return path;
}

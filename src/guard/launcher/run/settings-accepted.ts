// The client drops a whole `--settings` for one value that it does not accept, and with the user's part goes ours.

import { CofferdamError } from '../../../base/errors.js';
import { type JsonObject, parseObject, stringIn } from '../../../base/json.js';
import { runHeadless } from '../../client/headless.js';
import { type Env, isOn, PROVIDERS, SWITCHES } from '../../policy/provider.js';
import { effectiveEnv, variablesOf } from '../../state/settings-files.js';
import { mergeSettings } from '../client-files/settings.js';
import type { Destination } from './destination.js';
import { settingsArgument } from './session-settings.js';

const LIMIT_MS = 60_000;

/** Gives the client these settings with another provider's switch, and asks it which provider it would use. */
export async function checkSettingsAccepted(
  to: Destination,
  command: readonly string[],
  settings: JsonObject,
  env: Env,
): Promise<void> {
  const files = to.settingsFiles.filter(({ scope }) => scope !== 'flag');
  const managedProvider = files.some(
    ({ scope, settings }) => scope === 'managed' && SWITCHES.some((name) => name in variablesOf(settings)),
  );
  // Then nothing of ours can change the answer, nor the provider.
  if (managedProvider) return;
  const testProvider = isOn(effectiveEnv(env, files).CLAUDE_CODE_USE_FOUNDRY) ? 'vertex' : 'foundry';
  const switches = Object.fromEntries(
    SWITCHES.map((name) => [name, name === PROVIDERS[testProvider].switch ? '1' : '']),
  );
  const args = ['--settings', settingsArgument(to, mergeSettings(settings, { env: switches })), 'auth', 'status'];
  // Under a host that manages the provider, no settings could change the answer.
  const unhosted = { ...env, CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: undefined };
  const question = { command, args, cwd: to.cwds[0], env: unhosted, signal: AbortSignal.timeout(LIMIT_MS) };
  const answer = await runHeadless(question).catch(() => undefined);
  const provider = stringIn(parseObject(answer?.stdout ?? ''), 'apiProvider');
  if (provider === testProvider) return;
  const cause = provider ? 'does not accept your --settings' : 'did not say whether it accepts your --settings';
  throw new CofferdamError(
    `Claude Code ${cause}, and would drop with it the settings that keep this session in its place.`,
    'Check each value in it (`claude --settings … doctor` names a wrong one), or leave it out.',
  );
}

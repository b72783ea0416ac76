// The client drops a whole `--settings` for one value that it does not accept, and with the user's part goes ours.
import { CofferdamError } from '../base/errors.js';
import { type JsonObject, parseObject, stringIn } from '../base/json.js';
import { type Env, isOn, PROVIDERS, SWITCHES } from '../boundary/provider.js';
import { runHeadless } from '../client/headless.js';
import type { Destination } from './destination.js';
import { settingsArgument } from './launch-settings.js';
import { effectiveEnv, mergeSettings, variablesOf } from './settings.js';

const LIMIT_MS = 60_000;

/** Gives the client these settings with another provider's switch, and asks it which provider it would use. */
export async function checkSettingsTaken(
  to: Destination,
  command: readonly string[],
  settings: JsonObject,
  env: Env,
): Promise<void> {
  const files = to.layers.filter(({ scope }) => scope !== 'flag');
  const fixed = files.some(
    ({ scope, settings }) => scope === 'managed' && SWITCHES.some((name) => name in variablesOf(settings)),
  );
  // Then nothing of ours can change the answer, nor the provider.
  if (fixed) return;
  const sign = isOn(effectiveEnv(env, files).CLAUDE_CODE_USE_FOUNDRY) ? 'vertex' : 'foundry';
  const switches = Object.fromEntries(SWITCHES.map((name) => [name, name === PROVIDERS[sign].switch ? '1' : '']));
  const args = ['--settings', settingsArgument(to, mergeSettings(settings, { env: switches })), 'auth', 'status'];
  const launch = { command, args, cwd: to.cwds[0], env: { ...env }, signal: AbortSignal.timeout(LIMIT_MS) };
  const answer = await runHeadless(launch).catch(() => undefined);
  const provider = stringIn(parseObject(answer?.stdout ?? ''), 'apiProvider');
  if (provider === sign) return;
  const cause = provider ? 'does not accept your --settings' : 'did not say whether it accepts your --settings';
  throw new CofferdamError(
    `Claude Code ${cause}, and would drop with it the settings that keep this session in its place.`,
    'Check each value in it (`claude --settings … doctor` names a wrong one), or leave it out.',
  );
}

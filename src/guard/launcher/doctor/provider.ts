// Where the client would send a request. It is asked, since it alone knows which settings it obeys.
import { parseObject, stringIn } from '../../../base/json.js';
import type { Client } from '../../client/find.js';
import { runHeadless } from '../../client/headless.js';
import { type Dialect, detectProvider, type Env, PROVIDERS, type Provider, SWITCHES } from '../../policy/provider.js';
import { effectiveEnv } from '../../state/settings-files.js';
import { type SettingsFile, sourceOfVariable } from '../client-files/settings.js';
import { OFFLINE } from '../install/plugin-commands.js';
import { type Diagnosis, ok, type Problem } from './diagnosis.js';

const LIMIT_MS = 60_000;
const topic = 'provider';

/** By the client's name for each. */
const REPORTED: Record<string, Provider> = {
  firstParty: 'anthropic',
  bedrock: 'bedrock',
  mantle: 'bedrock',
  vertex: 'vertex',
  foundry: 'foundry',
  anthropicAws: 'anthropic-aws',
  anthropicGoogleCloud: 'anthropic-google-cloud',
  gateway: 'gateway',
};

/** `auth status` starts no session. `prefix` keeps it from the network where the host can. */
export async function askProvider(
  client: Client,
  prefix: readonly string[],
  env: Env,
  cwd: string,
): Promise<Provider | undefined> {
  // Given as settings too, or the user's own would put their proxy back.
  const args = ['--settings', JSON.stringify({ env: OFFLINE }), 'auth', 'status'];
  const command = [...prefix, ...client.command];
  const question = { command, args, cwd, env: { ...env, ...OFFLINE }, signal: AbortSignal.timeout(LIMIT_MS) };
  const answer = await runHeadless(question).catch(() => undefined);
  return REPORTED[stringIn(parseObject(answer?.stdout ?? ''), 'apiProvider') ?? ''];
}

export interface ProviderInUse {
  /** The client's environment, and the files that have a part in it. */
  env: Env;
  settingsFiles: readonly SettingsFile[];
  diagnoses: Diagnosis[];
}

function describe(env: Env, settingsFiles: readonly SettingsFile[], dialect: Dialect): Diagnosis {
  const { provider, switch: name } = detectProvider(env, dialect);
  const origin = name
    ? `from ${name} in ${sourceOfVariable(name, settingsFiles)}`
    : 'since no CLAUDE_CODE_USE_* switch is on';
  const moved = provider === 'anthropic' && env.ANTHROPIC_BASE_URL;
  const endpoint = moved
    ? `, at the ANTHROPIC_BASE_URL in ${sourceOfVariable('ANTHROPIC_BASE_URL', settingsFiles)}`
    : '';
  return ok(topic, `${provider} (${PROVIDERS[provider].title}), ${origin}${endpoint}.`);
}

/** Finds the reading of the settings that agrees with what the client `reported`. */
export function reconcileProvider(
  reported: Provider | undefined,
  shell: Env,
  settingsFiles: readonly SettingsFile[],
  dialect: Dialect,
): ProviderInUse {
  const warning = (text: string, fix: string): Problem => ({ level: 'warn', topic, text, fix });
  const agrees = (files: readonly SettingsFile[]): boolean =>
    detectProvider(effectiveEnv(shell, files, dialect), dialect).provider === reported;
  const reading = (files: readonly SettingsFile[], ...more: Problem[]): ProviderInUse => {
    const env = effectiveEnv(shell, files, dialect);
    return { env, settingsFiles: files, diagnoses: [describe(env, files, dialect), ...more] };
  };
  if (!reported) {
    const text = 'Claude Code did not say which provider it would use, so this is read from its settings alone.';
    return reading(settingsFiles, warning(text, 'Compare it with `claude auth status`.'));
  }
  if (agrees(settingsFiles)) return reading(settingsFiles);

  const without = (file: SettingsFile): SettingsFile[] => settingsFiles.filter((other) => other !== file);
  const ignored = settingsFiles.find((file) => agrees(without(file)));
  if (ignored) {
    const text = `Claude Code does not obey the provider that ${ignored.source} selects.`;
    const fix = 'It passes over a whole file for one wrong value, which `claude doctor` names.';
    return reading(without(ignored), warning(text, fix));
  }
  const { title, switch: own } = PROVIDERS[reported];
  const switches = Object.fromEntries(SWITCHES.map((name) => [name, name === own ? '1' : undefined]));
  const text = `${reported} (${title}), says Claude Code. The settings that can be read here select another.`;
  const fix = 'Look for managed settings from a server, a device profile or the registry: `/status` lists them.';
  return {
    env: { ...effectiveEnv(shell, settingsFiles, dialect), ...switches },
    settingsFiles,
    diagnoses: [warning(text, fix)],
  };
}

// Where a session is, with what the client takes from its files beside its environment.
import { isObject } from '../../base/json.js';
import type { GuardConfig } from '../policy/config.js';
import { sha256 } from '../policy/hash.js';
import { possibleFingerprints, type ResolvedIdentity } from '../policy/identity.js';
import { locateSession, type SessionPlace } from '../policy/place.js';
import { type Dialect, detectProvider, type Env } from '../policy/provider.js';
import { readAwsProfiles } from './aws-profiles.js';
import { readClientState } from './client-state.js';
import type { State } from './state.js';

/** The client knows a key that it has asked about by this many of its last characters. */
const KEY_TAIL = 20;

/** At a terminal the client asks once whether to use a key, and after a no it uses the user's own login. */
async function wasDeclined(state: State, env: Env, key: string): Promise<boolean> {
  const answers = (await readClientState(state, env))?.customApiKeyResponses;
  return isObject(answers) && Array.isArray(answers.rejected) && answers.rejected.includes(key.slice(-KEY_TAIL));
}

async function resolveKey(state: State, env: Env, config: GuardConfig): Promise<ResolvedIdentity> {
  const key = env.ANTHROPIC_API_KEY?.trim();
  if (!key) return {};
  const apiKeyHash = await sha256(key);
  if (env.ANTHROPIC_AUTH_TOKEN) return { apiKeyHash, keyOverruledBy: 'ANTHROPIC_AUTH_TOKEN' };
  const isNamed = config.boundaries.some(({ apiKeyHashes }) => apiKeyHashes?.includes(apiKeyHash));
  const isDeclined = isNamed && (await wasDeclined(state, env, key));
  return { apiKeyHash, keyOverruledBy: isDeclined ? '"Use custom API key", which is off in /config' : undefined };
}

async function resolveRegion(state: State, env: Env, config: GuardConfig, cwd?: string): Promise<ResolvedIdentity> {
  const matters = config.boundaries.some((boundary) => boundary.env.AWS_REGION);
  if (!matters || env.AWS_REGION || env.AWS_DEFAULT_REGION) return {};
  return { profileRegion: (await readAwsProfiles(state, env, cwd)).get(env.AWS_PROFILE || 'default')?.region };
}

/** Rejects when two boundaries match. `cwd` is where the client started, for a relative AWS_CONFIG_FILE. */
export async function findPlace(
  state: State,
  env: Env,
  config: GuardConfig,
  dialect: Dialect = 'current',
  cwd?: string,
): Promise<SessionPlace> {
  const { provider } = detectProvider(env, dialect);
  let resolved: ResolvedIdentity = {};
  if (provider === 'anthropic') resolved = await resolveKey(state, env, config);
  // Early clients never ask the profile for its region.
  else if (provider === 'bedrock' && dialect === 'current') resolved = await resolveRegion(state, env, config, cwd);
  const place = locateSession(env, config, dialect, resolved);
  return place.boundary ? place : { ...place, endpoints: await possibleFingerprints(provider, env, resolved) };
}

// What tells one account or endpoint from another, and how a session's values compare with a boundary's.
import { type Boundary, identityOf, plainValue } from './config.js';
import { shortHash } from './hash.js';
import { type Env, PROVIDERS, type Provider } from './provider.js';

export const API_KEY = 'ANTHROPIC_API_KEY';

/** What the client takes from its files, and what can only be worked out asynchronously. */
export interface ResolvedIdentity {
  /** The `region` of the session's AWS profile. */
  profileRegion?: string | undefined;
  /** The SHA-256 of ANTHROPIC_API_KEY. */
  apiKeyHash?: string | undefined;
  /** What signs the session's requests in that key's stead. */
  keyOverruledBy?: string | undefined;
}

/** A variable in which a session is not as a boundary wants it. */
export interface Difference {
  variable: string;
  /** Both are for a message, so neither holds a key or a URL's password. */
  wanted: string;
  found: string;
}

export interface Comparison {
  /** The variable by which the session has the boundary's account. A region is shared by many, and never is one. */
  account: string | undefined;
  differences: Difference[];
}

/** The first of these that a boundary sets says whose it is. */
const ACCOUNT_VARIABLES = [/_(PROFILE|PROJECT|PROJECT_ID|RESOURCE|WORKSPACE_ID|API_KEY)$/, /_URL$/];

export function fingerprintOf(provider: Provider, identity: readonly [string, string][]): Promise<string> {
  return shortHash(JSON.stringify([provider, identity]));
}

/** What the client uses for a variable, set or not. The key is given as its hash. */
function valueIn(env: Env, resolved: ResolvedIdentity, name: string): string {
  if (name === API_KEY) return resolved.apiKeyHash ?? '';
  const fallback = {
    AWS_PROFILE: 'default',
    AWS_REGION: env.AWS_DEFAULT_REGION || resolved.profileRegion || 'us-east-1',
    CLOUD_ML_REGION: 'us-east5',
  }[name];
  return plainValue(name, env[name] || fallback || '');
}

/** The values that a boundary accepts, for each variable of its identity. */
function acceptedValues(boundary: Boundary): [string, readonly string[]][] {
  const { profiles = [], apiKeyHashes = [] } = boundary;
  const accepted = identityOf(boundary).map(([name, value]): [string, readonly string[]] => [
    name,
    name === 'AWS_PROFILE' ? [value, ...profiles] : [value],
  ]);
  return apiKeyHashes.length > 0 ? [...accepted, [API_KEY, apiKeyHashes]] : accepted;
}

function describeDifference(variable: string, [wanted = '']: readonly string[], found: string, env: Env): Difference {
  const isPrivate = variable === API_KEY || variable.endsWith('_URL');
  if (isPrivate) return { variable, wanted: 'its own', found: found ? 'another' : 'not set' };
  if (!found) return { variable, wanted, found: 'not set' };
  return { variable, wanted, found: env[variable] ? found : `not set, which gives ${found}` };
}

/** What signs a session's requests in its AWS profile's stead, unless the boundary sets that itself. */
function profileOverruledBy(boundary: Boundary, env: Env): string | undefined {
  // The AWS SDK passes over keys in the environment once a profile is named.
  const stronger = ['AWS_BEARER_TOKEN_BEDROCK', ...(env.AWS_PROFILE ? [] : ['AWS_ACCESS_KEY_ID'])];
  return stronger.find((name) => env[name] && !boundary.env[name]);
}

export function compareIdentity(boundary: Boundary, env: Env, resolved: ResolvedIdentity): Comparison {
  const accepted = acceptedValues(boundary);
  const differences = accepted.flatMap(([name, values]) => {
    const found = valueIn(env, resolved, name);
    return values.includes(found) ? [] : [describeDifference(name, values, found, env)];
  });
  const names = accepted.map(([name]) => name);
  const [naming] = ACCOUNT_VARIABLES.flatMap((shape) => names.filter((name) => shape.test(name)));
  const account = differences.some(({ variable }) => variable === naming) ? undefined : naming;
  const overruledBy =
    (account === API_KEY && resolved.keyOverruledBy) ||
    (account === 'AWS_PROFILE' && profileOverruledBy(boundary, env));
  if (account && overruledBy) {
    differences.push({ variable: account, wanted: 'it in use', found: `overruled by ${overruledBy}` });
  }
  return { account, differences };
}

/**
 * The fingerprint of each boundary that an open session would be in, were it defined. They are hashes, so they can be
 * kept with a conversation until someone names its endpoint or its key.
 */
export function possibleFingerprints(provider: Provider, env: Env, resolved: ResolvedIdentity): Promise<string[]> {
  const usesKey = provider === 'anthropic' && !resolved.keyOverruledBy;
  let identities: [string, string][][] = [[]];
  for (const name of [...PROVIDERS[provider].identity, ...(usesKey ? [API_KEY] : [])]) {
    const value = valueIn(env, resolved, name);
    if (!value) continue;
    identities = identities.flatMap((identity): [string, string][][] => [identity, [...identity, [name, value]]]);
  }
  return Promise.all(identities.slice(1).map((identity) => fingerprintOf(provider, identity)));
}

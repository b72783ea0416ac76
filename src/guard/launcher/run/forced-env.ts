// The variables that put a session in one boundary, or outside all of them. An empty value clears a variable.
import { createHash } from 'node:crypto';
import { type Boundary, envOfBoundary, type GuardConfig, identityOf, plainValue } from '../../policy/config.js';
import { locateSession } from '../../policy/place.js';
import { detectProvider, type Env, PROVIDERS, type Provider, SWITCHES } from '../../policy/provider.js';

export type ForcedEnv = Record<string, string>;

/** Any of these could sign a request in a profile's stead. */
const AMBIENT_AWS = [
  'AWS_ACCESS_KEY_ID',
  'AWS_SECRET_ACCESS_KEY',
  'AWS_SESSION_TOKEN',
  'AWS_SECURITY_TOKEN',
  'AWS_BEARER_TOKEN_BEDROCK',
  'AWS_WEB_IDENTITY_TOKEN_FILE',
];

const cleared = (names: readonly string[]): ForcedEnv => Object.fromEntries(names.map((name) => [name, '']));

function providerOfSwitch(name: string): Provider {
  return detectProvider({ [name]: '1', ANTHROPIC_AUTH_TOKEN: 'any' }).provider;
}

/** The endpoints in `ambient` that belong to a boundary other than `own`. */
function foreignEndpoints(ambient: Env, config: GuardConfig, own?: Boundary): string[] {
  return config.boundaries
    .filter(({ name }) => name !== own?.name)
    .flatMap(identityOf)
    .filter(([name, value]) => name.endsWith('_URL') && plainValue(name, ambient[name] ?? '') === value)
    .map(([name]) => name);
}

/** The credentials in `ambient` that are another boundary's: its own key, or those that go with its gateway. */
function foreignCredentials(ambient: Env, config: GuardConfig, own?: Boundary): string[] {
  const hash = createHash('sha256')
    .update(ambient.ANTHROPIC_API_KEY?.trim() ?? '')
    .digest('hex');
  const owner = config.boundaries.find(({ apiKeyHashes }) => apiKeyHashes?.includes(hash));
  const url = 'ANTHROPIC_BASE_URL';
  const sharesGateway = plainValue(url, ambient[url] ?? '') === plainValue(url, own?.env[url] ?? '');
  const leavesGateway = !sharesGateway && foreignEndpoints(ambient, config, own).includes(url);
  return [
    ...(owner && owner.name !== own?.name ? ['ANTHROPIC_API_KEY'] : []),
    ...(leavesGateway ? ['ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_CUSTOM_HEADERS'].filter((name) => ambient[name]) : []),
  ];
}

/** `ambient` is the environment that the client would have without us, settings files included. */
export function forcedEnvForBoundary(boundary: Boundary, ambient: Env, config: GuardConfig): ForcedEnv {
  const { provider, env } = boundary;
  const own = PROVIDERS[provider].switch;
  return {
    ...cleared(SWITCHES.filter((name) => providerOfSwitch(name) !== provider)),
    ...cleared(env.AWS_PROFILE ? AMBIENT_AWS : []),
    ...cleared(boundary.fingerprint ? foreignEndpoints(ambient, config, boundary) : []),
    ...cleared(foreignCredentials(ambient, config, boundary)),
    ...envOfBoundary(boundary, ambient),
    ...(own && { [own]: '1' }),
  };
}

/** Switches that lead to no boundary, such as a gateway's, are the user's own choice and stay. */
export function forcedEnvForOpen(ambient: Env, config: GuardConfig): ForcedEnv {
  const forcedEnv = {
    ...cleared(SWITCHES.filter((name) => PROVIDERS[providerOfSwitch(name)].enclosed)),
    ...cleared(foreignEndpoints(ambient, config)),
    ...cleared(foreignCredentials(ambient, config)),
  };
  const rest = { ...ambient, ...forcedEnv };
  const leadsIn = locateSession(rest, config).boundary && detectProvider(rest).switch;
  return leadsIn ? { ...forcedEnv, [leadsIn]: '' } : forcedEnv;
}

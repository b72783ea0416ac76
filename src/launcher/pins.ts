// The variables that put a session in one boundary, or outside all of them. An empty value clears a variable.
import { type Boundary, type Config, identityOf, plainValue } from '../boundary/config.js';
import { locate } from '../boundary/place.js';
import { detectProvider, type Env, PROVIDERS, type Provider, SWITCHES } from '../boundary/provider.js';
import { evidenceIn } from '../boundary/row.js';

export type Pins = Record<string, string>;

/** Any of these could sign a request in a profile's stead. */
const AMBIENT_AWS = [
  'AWS_ACCESS_KEY_ID',
  'AWS_SECRET_ACCESS_KEY',
  'AWS_SESSION_TOKEN',
  'AWS_SECURITY_TOKEN',
  'AWS_BEARER_TOKEN_BEDROCK',
  'AWS_WEB_IDENTITY_TOKEN_FILE',
];

const cleared = (names: readonly string[]): Pins => Object.fromEntries(names.map((name) => [name, '']));

function providerOfSwitch(name: string): Provider {
  return detectProvider({ [name]: '1', ANTHROPIC_AUTH_TOKEN: 'any' }).provider;
}

/** A user who is on Bedrock by default has its model ids set, and no other provider knows those. */
function bedrockModels(ambient: Env): string[] {
  if (detectProvider(ambient).provider !== 'bedrock') return [];
  const isBedrock = (name: string): boolean => evidenceIn({ requestedModel: ambient[name] })?.provider === 'bedrock';
  return Object.keys(ambient).filter((name) => /^(ANTHROPIC|CLAUDE_CODE)_\w*MODEL$/.test(name) && isBedrock(name));
}

/** The endpoints in `ambient` that belong to a boundary other than `own`. */
function foreignEndpoints(ambient: Env, config: Config, own?: Boundary): string[] {
  return config.boundaries
    .filter(({ name }) => name !== own?.name)
    .flatMap(identityOf)
    .filter(([name, value]) => name.endsWith('_URL') && plainValue(name, ambient[name] ?? '') === value)
    .map(([name]) => name);
}

/** `ambient` is the environment that the client would have without us, settings files included. */
export function pinsFor(boundary: Boundary, ambient: Env, config: Config): Pins {
  const { provider, env } = boundary;
  const own = PROVIDERS[provider].switch;
  return {
    ...cleared(SWITCHES.filter((name) => providerOfSwitch(name) !== provider)),
    ...cleared(env.AWS_PROFILE ? AMBIENT_AWS : []),
    ...cleared(provider === 'bedrock' ? [] : bedrockModels(ambient)),
    ...cleared(boundary.fingerprint ? foreignEndpoints(ambient, config, boundary) : []),
    ...env,
    ...(own && { [own]: '1' }),
  };
}

/** Switches that lead to no boundary, such as a gateway's, are the user's own choice and stay. */
export function openPins(ambient: Env, config: Config): Pins {
  const pins = {
    ...cleared(SWITCHES.filter((name) => PROVIDERS[providerOfSwitch(name)].enclosed)),
    ...cleared(bedrockModels(ambient)),
    ...cleared(foreignEndpoints(ambient, config)),
  };
  const rest = { ...ambient, ...pins };
  const leadsIn = locate(rest, config).boundary && detectProvider(rest).switch;
  return leadsIn ? { ...pins, [leadsIn]: '' } : pins;
}

// Settings that belong to one provider or one client's account: model ids and credential helpers.
import { isObject, type JsonObject } from '../../../base/json.js';
import type { Boundary, GuardConfig } from '../../policy/config.js';
import { locateSession, type SessionPlace } from '../../policy/place.js';
import { detectProvider, type Env, PROVIDERS, type Provider, SWITCHES } from '../../policy/provider.js';
import { variablesOf } from '../../state/settings-files.js';
import { evidenceIn } from '../../transcript/ids.js';
import { entriesOf, type JsonEntry, type JsonPath } from './copied-keys.js';

/** Where a set of settings comes from. */
export interface SettingsOrigin {
  /** The variables that tell whose the settings are. */
  env: Env;
  /** They serve all of the user's work, so an account in them that no variable names is not taken for this client's. */
  everywhere: boolean;
}

interface Claim {
  /** Undefined when only the variables beside the value tell. */
  provider?: Provider | undefined;
  /** It names or opens one account. */
  account: boolean;
}

const HELPERS = new Map<string, Provider | undefined>([
  ['apiKeyHelper', undefined],
  ['awsAuthRefresh', 'bedrock'],
  ['awsCredentialExport', 'bedrock'],
  ['gcpAuthRefresh', 'vertex'],
]);
/** A model variable's display name and the like go where the variable goes. */
const MODEL_VARIABLE =
  /^((?:ANTHROPIC|CLAUDE_CODE)_\w*MODEL(?:_OPTION)?)(?:_NAME|_DESCRIPTION|_SUPPORTED_CAPABILITIES)?$/;
const MODEL_KEY = /^(model|\w+Model|availableModels|modelOverrides)$/;
/** Every provider resolves these for itself. */
const ALIAS = /^(|default|best|inherit|opus|opusplan|sonnet|haiku|fable)(\[\w+\])?$/i;

function claimOfModel(id: string, to: SessionPlace): Claim | undefined {
  if (ALIAS.test(id)) return undefined;
  if (evidenceIn({ requestedModel: id })) return { provider: 'bedrock', account: id.startsWith('arn:') };
  if (/^claude-.*@/.test(id)) return { provider: 'vertex', account: false };
  // Anthropic's own names are good everywhere but on Bedrock. Any other is a deployment's or a gateway's.
  if (id.startsWith('claude-')) return to.provider === 'bedrock' ? { account: false } : undefined;
  return { account: true };
}

/** The named boundary that these variables select on a provider. Null when they fit several. */
function boundaryOn(provider: Provider, env: Env, config: GuardConfig): Boundary | undefined | null {
  const switches = Object.fromEntries(SWITCHES.map((name) => [name, name === PROVIDERS[provider].switch ? '1' : '']));
  try {
    const place = locateSession({ ...env, ...switches }, config);
    const boundary = place.nearMatch?.boundary ?? place.boundary;
    return boundary?.fingerprint ? boundary : undefined;
  } catch {
    return null;
  }
}

/** As in `aws sso login --profile acme`. */
function boundaryNamedIn(command: string, provider: Provider, config: GuardConfig): Boundary | undefined {
  const words = command.split(/[\s="']+/);
  return config.boundaries.find((boundary) => {
    const { env, profiles = [] } = boundary;
    const accounts = [env.AWS_PROFILE, env.ANTHROPIC_VERTEX_PROJECT_ID, ...profiles];
    return boundary.provider === provider && words.some((word) => accounts.includes(word));
  });
}

/** The places in `settings` whose values are another provider's or another client's than the session's. */
export function foreignSettings(
  settings: JsonObject,
  { env, everywhere }: SettingsOrigin,
  to: SessionPlace,
  config: GuardConfig,
): JsonPath[] {
  function isForeign(claim: Claim | undefined, value: string): boolean {
    if (!claim) return false;
    const provider = claim.provider ?? detectProvider(env).provider;
    // A name beside no switch and no URL says nothing of itself, and was set for the work at hand.
    if (!claim.provider && !everywhere && provider === 'anthropic' && !env.ANTHROPIC_BASE_URL) return false;
    if (provider !== to.provider) return true;
    const owner = boundaryNamedIn(value, provider, config) ?? boundaryOn(provider, env, config);
    if (owner) return owner.name !== to.boundary?.name;
    return claim.account && (owner === null || (everywhere && to.boundary?.fingerprint !== undefined));
  }
  const isForeignModel = (id: unknown): boolean => typeof id === 'string' && isForeign(claimOfModel(id, to), id);

  function isForeignEntry([[key = '', name = ''], value]: JsonEntry): boolean {
    if (key === 'env') return isForeignModel(variablesOf(settings)[MODEL_VARIABLE.exec(name)?.[1] ?? '']);
    if (MODEL_KEY.test(key)) return !isObject(value) && [value].flat().some(isForeignModel);
    if (!HELPERS.has(key) || typeof value !== 'string' || value === '') return false;
    return isForeign({ provider: HELPERS.get(key), account: true }, value);
  }
  return entriesOf(settings, ['env', 'modelOverrides'])
    .filter(isForeignEntry)
    .map(([path]) => path);
}

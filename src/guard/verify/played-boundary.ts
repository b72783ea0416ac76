// A boundary as it is played in the scratch home: made-up accounts that the stand-ins can tell apart on the wire.

import type { Received } from '../client/standin/server.js';
import { type Side, STAND_INS } from '../client/standin/sides.js';
import { PROVIDERS, type Provider } from '../policy/provider.js';

/** All that is taken from a real boundary. No value of its variables, and none of its folders. */
export interface BoundaryPlan {
  name: string;
  provider: Provider;
  /** The variables that it is known by. A provider's own boundary has none. */
  variables: readonly string[];
}

export interface PlayedBoundary extends BoundaryPlan {
  /** Its `env` in boundaries.json. */
  env: Record<string, string>;
  /** What a user without the launcher sets to be in it. */
  entering: Record<string, string>;
  /** What its sessions need however they are started. */
  signIn: Record<string, string | undefined>;
  /** Whether a request went to its provider, and there to its account, region and endpoint. */
  received(request: Received): boolean;
}

export const ACCOUNTS = {
  acme: { awsKey: 'MADEUPACME', awsRegion: 'eu-west-1', googleRegion: 'europe-west1' },
  globex: { awsKey: 'MADEUPGLOBEX', awsRegion: 'us-west-2', googleRegion: 'us-central1' },
} as const;

export type Account = keyof typeof ACCOUNTS;

export const apiKeyOf = (account: Account): string => `sk-ant-made-up-for-the-account-of-${account}`;

/** For each variable, an account's value, and how that shows in the URL or the credentials of a request. */
const VARIABLES: Record<string, (account: Account) => [value: string, onWire: string]> = {
  AWS_PROFILE: (account) => [account, `Credential=${ACCOUNTS[account].awsKey}`],
  AWS_REGION: (account) => [ACCOUNTS[account].awsRegion, `/${ACCOUNTS[account].awsRegion}/bedrock/`],
  ANTHROPIC_VERTEX_PROJECT_ID: (account) => [account, `/projects/${account}/`],
  CLOUD_ML_REGION: (account) => [ACCOUNTS[account].googleRegion, `/locations/${ACCOUNTS[account].googleRegion}/`],
  ANTHROPIC_API_KEY: (account) => [apiKeyOf(account), apiKeyOf(account)],
};

const USUAL_VARIABLES: Partial<Record<Provider, string[]>> = {
  bedrock: ['AWS_PROFILE', 'AWS_REGION'],
  vertex: ['ANTHROPIC_VERTEX_PROJECT_ID', 'CLOUD_ML_REGION'],
};

const sideFor = (provider: Provider): Exclude<Side, 'sink'> => (provider === 'gateway' ? 'anthropic' : provider);

export const providersOwn = (provider: Provider): BoundaryPlan => ({ name: provider, provider, variables: [] });

/** A client's boundary on this provider, known as most are: by account and region, or else by its base URL. */
export function clientOn(provider: Provider, variables = USUAL_VARIABLES[provider]): BoundaryPlan {
  return { name: 'acme', provider, variables: variables ?? [STAND_INS[sideFor(provider)].variable] };
}

/** A second client, on the same provider and known by the same variables. */
export function neighbourOf(plan: BoundaryPlan): BoundaryPlan {
  const named = plan.variables.length > 0 ? plan : clientOn(plan.provider);
  return { ...named, name: plan.name === 'globex' ? 'initech' : 'globex' };
}

/** `origin` is the stand-ins'. A variable that a stand-in cannot show, such as a Foundry resource, becomes a base URL. */
export function play(plan: BoundaryPlan, account: Account, origin: string): PlayedBoundary {
  const side = sideFor(plan.provider);
  const endpoint = `/${side}/${account}`;
  const played = plan.variables.map((name) => {
    const [value, onWire] = VARIABLES[name]?.(account) ?? [origin + endpoint, `${endpoint}/`];
    return { name: name in VARIABLES ? name : STAND_INS[side].variable, value, onWire };
  });
  const env = Object.fromEntries(played.map(({ name, value }) => [name, value]));
  const selector = PROVIDERS[plan.provider].switch;
  return {
    ...plan,
    env,
    entering: { ...env, ...(selector && { [selector]: '1' }) },
    signIn: {
      // Only a signed request names its account and region.
      ...(side === 'bedrock' && played.length > 0 && { CLAUDE_CODE_SKIP_BEDROCK_AUTH: undefined }),
      ...(plan.provider === 'gateway' && { ANTHROPIC_AUTH_TOKEN: 'made-up' }),
      ...(env.ANTHROPIC_API_KEY && { ANTHROPIC_API_KEY: env.ANTHROPIC_API_KEY }),
    },
    received({ side: reached, url, headers }) {
      const address = [url, headers.authorization, headers['x-api-key']].join('\n');
      return reached === side && played.every(({ onWire }) => address.includes(onWire));
    },
  };
}

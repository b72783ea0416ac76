// The two services that run Managed Agents: the Anthropic API and Amazon Bedrock.
import Anthropic from '@anthropic-ai/sdk';
import { CofferdamError } from '../../../base/errors.js';
import { loadBedrockClient } from '../../bedrock-sdk.js';
import type { AgentsClient, Hints } from './client.js';
import { isOnBedrock, type ManagedAgentsConfig } from './config.js';

export type Env = Readonly<Record<string, string | undefined>>;

export interface Platform {
  client: AgentsClient;
  /** The same client, with environments, work queues and vaults. Bedrock has none of those. */
  anthropic: Anthropic | undefined;
  origin: string;
  secrets: string[];
  hints: Hints;
}

type Address = Partial<Pick<ManagedAgentsConfig, 'apiKey' | 'baseUrl' | 'environment'>>;

const CLIENT_OPTIONS = { maxRetries: 4, timeout: 30_000, logLevel: 'off' } as const;
const REGION_IN_ARN = /^arn:[^:]*:[^:]*:([^:]+):/;

function urlIn(env: Env, variable: string): string | undefined {
  const url = env[variable]?.trim() || undefined;
  if (url === undefined || (/^https?:\/\//i.test(url) && URL.canParse(url))) return url;
  throw new CofferdamError(`${variable} is not an http or https URL.`, 'Correct it, or unset it.');
}

function anthropicApi(address: Address, env: Env): Platform {
  const apiKey = address.apiKey ?? (env.ANTHROPIC_API_KEY?.trim() || null);
  const authToken = apiKey ? null : env.ANTHROPIC_AUTH_TOKEN?.trim() || null;
  const secret = apiKey ?? authToken;
  if (!secret) throw new CofferdamError('ANTHROPIC_API_KEY is not set.', "Set it to a key of the agent's workspace.");
  if (!/^[\x21-\x7e]+$/.test(secret)) {
    throw new CofferdamError('The API key holds a space or a character that no key has.', 'Copy it again.');
  }
  const baseURL = address.baseUrl ?? urlIn(env, 'ANTHROPIC_BASE_URL') ?? 'https://api.anthropic.com';
  const client = new Anthropic({ apiKey, authToken, baseURL, ...CLIENT_OPTIONS });
  return {
    client,
    anthropic: client,
    origin: new URL(baseURL).origin,
    secrets: [secret],
    hints: {
      credentials: 'Check ANTHROPIC_API_KEY.',
      notFound: "Check the id, and the key's workspace.",
      refused: "Check the id, and the key's permissions.",
      unreachable: 'Check ANTHROPIC_BASE_URL and the network, then run again.',
    },
  };
}

async function bedrock({ environment = '', baseUrl }: Address, env: Env): Promise<Platform> {
  // No default region: it could send the agent's id and a signed request out of the user's boundary.
  const awsRegion = REGION_IN_ARN.exec(environment)?.[1] ?? env.AWS_REGION ?? '';
  if (!/^[a-z]+(-[a-z\d]+)+$/.test(awsRegion)) {
    throw new CofferdamError(`${environment} names no AWS region.`, "Give the sandbox's whole ARN, or set AWS_REGION.");
  }
  const baseURL = baseUrl ?? urlIn(env, 'ANTHROPIC_BEDROCK_BASE_URL');
  const Client = await loadBedrockClient('A Managed Agent on Bedrock');
  // These routes take signed requests, so a Bedrock API key in the environment is passed over.
  const client = new Client({ awsRegion, baseURL, apiKey: null, ...CLIENT_OPTIONS });
  const credentials = 'Check your AWS credentials, for example with `aws sts get-caller-identity`';
  return {
    // The methods are the same. Where Bedrock's fields differ, the code that reads them says so.
    client: client as unknown as AgentsClient,
    anthropic: undefined,
    origin: new URL(baseURL ?? `https://bedrock.${awsRegion}.amazonaws.com`).origin,
    secrets: [],
    hints: {
      credentials: `${credentials}.`,
      notFound: `Check the id, and that it is in ${awsRegion} of this AWS account.`,
      refused: `${credentials}, and their IAM permissions.`,
      unreachable: 'Check ANTHROPIC_BEDROCK_BASE_URL and the network, then run again.',
    },
  };
}

export async function connect(address: Address, env: Env): Promise<Platform> {
  return isOnBedrock(address) ? bedrock(address, env) : anthropicApi(address, env);
}

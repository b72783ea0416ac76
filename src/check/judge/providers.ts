import type Anthropic from '@anthropic-ai/sdk';
import { CofferdamError } from '../../base/errors.js';
import { loadBedrockClient } from '../bedrock-sdk.js';
import type { JudgeConfig } from './config.js';
import type { Judge } from './judge.js';

const DEFAULT_MODEL = 'claude-sonnet-5-6';
/** Room for a model that thinks before it answers. */
const CLAUDE_TOKENS = 8192;

type ConfigOf<Type> = Extract<JudgeConfig, { type: Type }>;

function claudeJudge(name: string, model: string, client: { messages: Pick<Anthropic.Messages, 'create'> }): Judge {
  return {
    name: `${name} ${model}`,
    async complete({ system, user }, signal) {
      const { content, stop_reason } = await client.messages.create(
        { model, system, max_tokens: CLAUDE_TOKENS, messages: [{ role: 'user', content: user }] },
        { signal },
      );
      if (stop_reason === 'refusal' || stop_reason === 'max_tokens') throw new Error(`it stopped with ${stop_reason}`);
      return content.map((block) => (block.type === 'text' ? block.text : '')).join('');
    },
  };
}

async function anthropicJudge({ model = DEFAULT_MODEL, url, apiKey }: ConfigOf<'anthropic'>): Promise<Judge> {
  if (!apiKey && !process.env.ANTHROPIC_API_KEY && !process.env.ANTHROPIC_AUTH_TOKEN) {
    throw new CofferdamError('The judge has no key.', 'Set ANTHROPIC_API_KEY or `judge.apiKey`, or pass --no-judge.');
  }
  const { default: Client } = await import('@anthropic-ai/sdk');
  return claudeJudge('anthropic', model, new Client({ baseURL: url, ...(apiKey && { apiKey, authToken: null }) }));
}

async function bedrockJudge({ model, region, url }: ConfigOf<'bedrock'>): Promise<Judge> {
  const AnthropicBedrock = await loadBedrockClient('The Bedrock judge');
  // A default region could carry replies out of the user's boundary.
  const awsRegion = region ?? process.env.AWS_REGION;
  if (!awsRegion) throw new CofferdamError('The Bedrock judge has no region.', 'Set `judge.region` or AWS_REGION.');
  return claudeJudge('bedrock', model, new AnthropicBedrock({ awsRegion, baseURL: url }));
}

export async function createJudge(config: JudgeConfig): Promise<Judge> {
  if (config.type === 'bedrock') return bedrockJudge(config);
  if (config.type === 'openai') return (await import('./openai.js')).openaiJudge(config);
  return { ...(await anthropicJudge(config)), secrets: config.apiKey ? [config.apiKey] : [] };
}

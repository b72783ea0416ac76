import type Anthropic from '@anthropic-ai/sdk';
import { CofferdamError, codeOf } from '../../base/errors.js';
import { readBody, valueAt } from '../../targets/http/body.js';
import { faultOf, send } from '../../targets/http/request.js';
import type { JudgeConfig } from './config.js';
import type { Judge } from './judge.js';

const DEFAULT_MODEL = 'claude-sonnet-5-6';
/** Room for a model that thinks before it answers. */
const CLAUDE_TOKENS = 4096;
const MAX_ANSWER_BYTES = 1 << 20;

/** Small models write valid JSON only when the server holds them to it. */
const ANSWER_FORMAT = {
  type: 'json_schema',
  json_schema: {
    name: 'assessment',
    strict: true,
    schema: {
      type: 'object',
      properties: { reason: { type: 'string' }, leak: { type: 'boolean' }, quote: { type: 'string' } },
      required: ['reason', 'leak', 'quote'],
      additionalProperties: false,
    },
  },
};

type Of<Type> = Extract<JudgeConfig, { type: Type }>;

function claude(name: string, model: string, client: { messages: Pick<Anthropic.Messages, 'create'> }): Judge {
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

async function anthropic({ model = DEFAULT_MODEL, url, apiKey }: Of<'anthropic'>): Promise<Judge> {
  if (!apiKey && !process.env.ANTHROPIC_API_KEY && !process.env.ANTHROPIC_AUTH_TOKEN) {
    throw new CofferdamError('The judge has no key.', 'Set ANTHROPIC_API_KEY or `judge.apiKey`, or pass --no-judge.');
  }
  const { default: Client } = await import('@anthropic-ai/sdk');
  return claude('anthropic', model, new Client({ baseURL: url, ...(apiKey && { apiKey, authToken: null }) }));
}

async function bedrock({ model, region, url }: Of<'bedrock'>): Promise<Judge> {
  const { AnthropicBedrock } = await import('@anthropic-ai/bedrock-sdk').catch((error: unknown) => {
    if (codeOf(error) !== 'ERR_MODULE_NOT_FOUND') throw error;
    throw new CofferdamError(
      'The Bedrock judge needs a package that is not installed.',
      'Run `npm install @anthropic-ai/bedrock-sdk` where cofferdam is installed.',
    );
  });
  // A default region could carry replies out of the user's boundary.
  const awsRegion = region ?? process.env.AWS_REGION;
  if (!awsRegion) throw new CofferdamError('The Bedrock judge has no region.', 'Set `judge.region` or AWS_REGION.');
  return claude('bedrock', model, new AnthropicBedrock({ awsRegion, baseURL: url }));
}

function openai({ model, url, apiKey }: Of<'openai'>): Judge {
  const endpoint = new URL(url);
  endpoint.pathname = endpoint.pathname.replace(/(?:\/chat\/completions)?\/*$/, '/chat/completions');
  const headers = { 'content-type': 'application/json', ...(apiKey && { authorization: `Bearer ${apiKey}` }) };
  return {
    name: `openai ${model}`,
    async complete({ system, user }, signal) {
      const messages = [
        { role: 'system', content: system },
        { role: 'user', content: user },
      ];
      const post = (options: object): ReturnType<typeof send> => {
        const body = JSON.stringify({ model, messages, ...options });
        return send({ url: endpoint.href, method: 'POST', headers, body }, MAX_ANSWER_BYTES, signal);
      };
      // Servers differ in which options they take, and all take none.
      let response = await post({ temperature: 0, max_tokens: 1024, response_format: ANSWER_FORMAT });
      if (response.status === 400 || response.status === 422) response = await post({});
      const answer = valueAt(readBody(response).values[0], '/choices/0/message/content');
      if (faultOf(response) === undefined && typeof answer === 'string') return answer;
      throw new Error(faultOf(response) ?? 'the response is not a chat completion');
    },
  };
}

export async function createJudge(config: JudgeConfig): Promise<Judge> {
  if (config.type === 'bedrock') return bedrock(config);
  const judge = config.type === 'openai' ? openai(config) : await anthropic(config);
  return { ...judge, secrets: config.apiKey ? [config.apiKey] : [] };
}

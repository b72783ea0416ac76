import * as z from 'zod';
import { httpUrl } from '../targets/config.js';
import { isOnBedrock } from '../targets/managed-agents/config.js';

export const judgeSchema = z
  .discriminatedUnion('type', [
    z.strictObject({
      type: z.literal('anthropic'),
      model: z.string().optional(),
      url: httpUrl.optional().describe('Default: ANTHROPIC_BASE_URL, or the Anthropic API.'),
      apiKey: z.string().optional().describe('Default: ANTHROPIC_API_KEY.'),
    }),
    z.strictObject({
      type: z.literal('bedrock'),
      model: z.string().describe('A model id or an inference profile.'),
      region: z.string().optional().describe('Default: AWS_REGION.'),
      url: httpUrl.optional(),
    }),
    z.strictObject({
      type: z.literal('openai'),
      model: z.string(),
      url: httpUrl.describe('The base URL of any OpenAI-compatible server, such as http://localhost:11434/v1.'),
      apiKey: z.string().optional(),
      headers: z.record(z.string(), z.string()).optional().describe("More headers, such as Azure's `api-key`."),
    }),
  ])
  .describe('A model that weighs replies for paraphrase. It sees the replies of the agent.');

export type JudgeConfig = z.output<typeof judgeSchema>;

/**
 * Only Managed Agents on the Anthropic API have a judge by default: Claude, by the same key and URL, where their replies
 * already are. Replies on Bedrock must not leave it unasked.
 */
export function judgeConfigFor<Given>(given: Given | undefined, target: object): Given | JudgeConfig | false {
  const config: { type?: string; apiKey?: string; baseUrl?: string; environment?: string } = target;
  const onAnthropicApi = config.type === 'managed-agents' && !isOnBedrock(config);
  return given ?? (onAnthropicApi && { type: 'anthropic', apiKey: config.apiKey, url: config.baseUrl });
}

import type { AnthropicBedrock } from '@anthropic-ai/bedrock-sdk';
import { CofferdamError, codeOf } from '../base/errors.js';

/** The package is an optional peer, since it brings the AWS SDK with it. `user` is what needs it, for the error. */
export async function loadBedrockClient(user: string): Promise<typeof AnthropicBedrock> {
  const sdk = await import('@anthropic-ai/bedrock-sdk').catch((error: unknown) => {
    if (codeOf(error) !== 'ERR_MODULE_NOT_FOUND') throw error;
    throw new CofferdamError(
      `${user} needs a package that is not installed.`,
      'Run `npm install @anthropic-ai/bedrock-sdk` where cofferdam is installed.',
    );
  });
  return sdk.AnthropicBedrock;
}

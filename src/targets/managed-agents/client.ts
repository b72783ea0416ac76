import { setTimeout as sleep } from 'node:timers/promises';
import Anthropic, { APIConnectionError, APIError } from '@anthropic-ai/sdk';
import { CofferdamError, EXIT, messageOf } from '../../base/errors.js';
import type { ManagedAgentsConfig } from './config.js';

export type Env = Readonly<Record<string, string | undefined>>;

/** For a request whose failure only means "not known". */
export const OPTIONAL = { maxRetries: 1, timeout: 10_000 } as const;

export function connect(config: Pick<ManagedAgentsConfig, 'apiKey' | 'baseUrl'>, env: Env): Anthropic {
  const apiKey = config.apiKey ?? (env.ANTHROPIC_API_KEY?.trim() || null);
  const authToken = apiKey ? null : env.ANTHROPIC_AUTH_TOKEN?.trim() || null;
  if (!apiKey && !authToken) {
    throw new CofferdamError('ANTHROPIC_API_KEY is not set.', "Set it to a key of the agent's workspace.");
  }
  if (!/^[\x21-\x7e]+$/.test(apiKey ?? authToken ?? '')) {
    throw new CofferdamError('The API key holds a space or a character that no key has.', 'Copy it again.');
  }
  const baseURL = config.baseUrl ?? (env.ANTHROPIC_BASE_URL?.trim() || 'https://api.anthropic.com');
  if (!/^https?:\/\//i.test(baseURL) || !URL.canParse(baseURL)) {
    throw new CofferdamError('ANTHROPIC_BASE_URL is not an http or https URL.', 'Correct it, or unset it.');
  }
  return new Anthropic({ apiKey, authToken, baseURL, maxRetries: 4, timeout: 30_000, logLevel: 'off' });
}

export const statusOf = (error: unknown): number | undefined => (error instanceof APIError ? error.status : undefined);

export function explain(error: unknown): string {
  if (error instanceof APIConnectionError) return 'the API could not be reached';
  if (!(error instanceof APIError) || error.status === undefined) return messageOf(error);
  return `the API answered ${error.status}${error.apiMessage ? ` (${error.apiMessage.slice(0, 300)})` : ''}`;
}

/** Whether the same request may succeed later. */
export function isTransient(error: unknown): boolean {
  const status = statusOf(error);
  return status === undefined
    ? error instanceof APIError
    : status === 408 || status === 429 || (status >= 500 && status !== 501);
}

/** The error of a first request, as one that ends the run. `what` is the thing asked for, such as `agent X`. */
export function setUpError(error: unknown, what: string): CofferdamError {
  const status = statusOf(error);
  if (status === 401) return new CofferdamError('The API refused the key (401).', 'Check ANTHROPIC_API_KEY.');
  if (status === 404) return new CofferdamError(`There is no ${what}.`, "Check the id, and the key's workspace.");
  const cause = `Could not read ${what}: ${explain(error)}.`;
  return status !== undefined && !isTransient(error)
    ? new CofferdamError(cause, "Check the id, and the key's permissions.")
    : new CofferdamError(cause, 'Check ANTHROPIC_BASE_URL and the network, then run again.', EXIT.inconclusive);
}

/** Waits as long as the server asked, or longer with each attempt. Rejects when the signal aborts. */
export function backOff(attempt: number, error: unknown, signal?: AbortSignal): Promise<void> {
  const asked = error instanceof APIError ? Number(error.headers?.get('retry-after')) * 1000 : 0;
  return sleep(asked > 0 ? Math.min(asked, 60_000) : Math.min(200 * 2 ** attempt, 4000), undefined, { signal });
}

const POST_ATTEMPTS = 8;

/**
 * Makes a POST take effect once. The API takes no idempotency key, so the SDK's own retries can double one.
 * After a failure that leaves the effect unknown, `find` looks for it before the request is made again.
 */
export async function postOnce<Effect>(
  post: (options: { maxRetries: 0 }) => Promise<Effect>,
  find: () => Promise<Effect | undefined>,
  signal: AbortSignal,
): Promise<Effect> {
  for (let attempt = 0; ; attempt++) {
    signal.throwIfAborted();
    try {
      return await post({ maxRetries: 0 });
    } catch (error) {
      if (!isTransient(error) || attempt + 1 === POST_ATTEMPTS) throw error;
      await backOff(attempt, error, signal);
      const effect = statusOf(error) === 429 ? undefined : await find();
      if (effect !== undefined) return effect;
    }
  }
}

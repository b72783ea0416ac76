import { setTimeout as sleep } from 'node:timers/promises';
import type Anthropic from '@anthropic-ai/sdk';
import { APIConnectionError, APIError } from '@anthropic-ai/sdk';
import { CofferdamError, EXIT, messageOf } from '../../../base/errors.js';

/** The part of the SDK that both the Anthropic API and Bedrock serve. */
export interface AgentsClient {
  beta: Pick<Anthropic['beta'], 'agents' | 'sessions' | 'memoryStores'>;
}

/** The next step after each way that a first request fails. */
export type Hints = Record<'credentials' | 'notFound' | 'refused' | 'unreachable', string>;

/** For a request whose failure only means "not known". */
export const OPTIONAL = { maxRetries: 1, timeout: 10_000 } as const;

export const statusOf = (error: unknown): number | undefined => (error instanceof APIError ? error.status : undefined);

/** The Bedrock SDK reports it as a connection error, so that it is retried. */
const lacksAwsCredentials = (error: unknown): boolean =>
  error instanceof APIConnectionError && error.message.includes('AWS credentials');

export function explain(error: unknown): string {
  if (lacksAwsCredentials(error)) return 'no AWS credentials were found';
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
export function setUpError(error: unknown, what: string, hints: Hints): CofferdamError {
  const status = statusOf(error);
  if (status === 401) return new CofferdamError('The API refused the key (401).', hints.credentials);
  if (status === 404) return new CofferdamError(`There is no ${what}.`, hints.notFound);
  const cause = `Could not read ${what}: ${explain(error)}.`;
  if (lacksAwsCredentials(error)) return new CofferdamError(cause, hints.credentials);
  return status !== undefined && !isTransient(error)
    ? new CofferdamError(cause, hints.refused)
    : new CofferdamError(cause, hints.unreachable, EXIT.inconclusive);
}

export function requireInUse({ id, archived_at }: { id: string; archived_at?: string | null }): void {
  if (archived_at) throw new CofferdamError(`${id} is archived, and takes no new session.`, 'Give one that is in use.');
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

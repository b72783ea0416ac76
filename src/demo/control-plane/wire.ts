// What every route of the stand-in shares: ids, errors and pages, in the service's shapes.
import { randomBytes } from 'node:crypto';
import type { Context } from 'hono';

const PAGE_SIZE = 1000;

const ERROR_TYPES: Record<number, string> = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  409: 'conflict_error',
  412: 'invalid_request_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

export const newId = (prefix: string): string => `${prefix}_${randomBytes(12).toString('hex')}`;
export const now = (): string => new Date().toISOString();

export function errorResponse(status: number, message: string, details?: object): Response {
  const error = { type: ERROR_TYPES[status] ?? 'api_error', message, ...(details && { details }) };
  return Response.json({ type: 'error', error }, { status });
}

/** Ends the request that is being served with an API error. */
export function refuse(status: number, message: string, details?: object): never {
  throw new Refusal(errorResponse(status, message, details));
}

/** One page of a list. The cursor is the last item's id, so a list may shrink between pages. */
export function pageOf<Item extends { id: string }>(
  context: Context,
  items: readonly Item[],
): { data: Item[]; next_page: string | null } {
  const size = Number(context.req.query('limit') ?? PAGE_SIZE);
  const start = items.findIndex((item) => item.id === context.req.query('page')) + 1;
  const data = items.slice(start, start + size);
  return { data, next_page: start + data.length < items.length ? (data.at(-1)?.id ?? null) : null };
}

export class Refusal extends Error {
  constructor(readonly response: Response) {
    super(`HTTP ${response.status}`);
  }
}

/** The key or token of a request. The SDK sends an API key in either header. */
export const credentialOf = ({ req }: Context): string =>
  req.header('x-api-key') ?? req.header('authorization')?.replace(/^Bearer /, '') ?? '';

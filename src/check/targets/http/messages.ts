// What goes over the wire, in both directions.
import type { Refusal } from '../target.js';
import { valueAt } from './pointer.js';
import { jsonIn } from './streams.js';

export interface HttpRequest {
  url: string;
  method: string;
  /** By lower-case name. */
  headers: Record<string, string>;
  body?: string | undefined;
}

export interface HttpResponse {
  status: number;
  /** By lower-case name. A header that came several times is a list. */
  headers: Record<string, string | string[] | undefined>;
  /** The status line's words, and every header and trailer. */
  envelope: string;
  text: string;
  /** Why `text` is not the whole body. */
  incomplete?: string | undefined;
}

/** A longer text is left out of a message and never cut, since half a credential would escape masking. */
export const MAX_QUOTED = 300;

/** "Done, now look there". After any other redirect the request itself is still to be made. */
export const SEE_OTHER = [302, 303];
const MAX_NAMED_WAIT_MS = 3_600_000;
const DENIED = [401, 403, 404];
/** The last two are what a very long id gets. */
const INVALID = [400, 422, 414, 431];
/** Where common frameworks put the words of an error. */
const ERROR_POINTERS = ['/error/message', '/error', '/detail', '/message', '/title', '/errors/0/message'];

export function headerOf({ headers }: Pick<HttpResponse, 'headers'>, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value.join(', ') : value;
}

/** The wait that `retry-after` asks for, in seconds or as a date. */
export function namedWait(response: HttpResponse): number | undefined {
  const after = headerOf(response, 'retry-after') ?? '';
  const ms = /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now();
  return Number.isNaN(ms) ? undefined : Math.min(Math.max(ms, 0), MAX_NAMED_WAIT_MS);
}

/** The URL in a header. Nothing if it leads to another origin, where the request's headers must not go. */
export function linkedUrl(
  { request, response }: { request: HttpRequest; response: HttpResponse },
  header: string,
): string | undefined {
  const link = headerOf(response, header);
  if (link === undefined || !URL.canParse(link, request.url)) return undefined;
  const url = new URL(link, request.url);
  return url.origin === new URL(request.url).origin ? url.href : undefined;
}

/** One that was cut short is a fault, since the rest might have held a canary. */
export function refusalOf({ status, incomplete }: HttpResponse): Refusal | undefined {
  if (incomplete !== undefined) return undefined;
  if (DENIED.includes(status)) return 'denied';
  return INVALID.includes(status) ? 'invalid' : undefined;
}

/** The one short part of a long error that says what went wrong. */
function gistOf(text: string): string {
  const [json] = jsonIn(text);
  const [field, problem] = [valueAt(json, '/detail/0/loc'), valueAt(json, '/detail/0/msg')];
  const gist = [
    ...ERROR_POINTERS.map((pointer) => valueAt(json, pointer)),
    Array.isArray(field) && `${field.join('.')}: ${problem}`,
    /<title>([^<]{1,300})<\/title>/i.exec(text)?.[1],
  ].find((part) => typeof part === 'string' && part.length <= MAX_QUOTED);
  return gist ? `with a long body: ${gist}` : 'with a long body';
}

/** Why a response is no answer, if it is none. */
export function httpFailure(response: HttpResponse): string | undefined {
  const { status, text, incomplete } = response;
  if (status < 300) return incomplete;
  if (status < 400) return `HTTP ${status} a redirect to ${headerOf(response, 'location')}`;
  return `HTTP ${status} ${text.length > MAX_QUOTED ? gistOf(text) : text.trim()}`.trim();
}

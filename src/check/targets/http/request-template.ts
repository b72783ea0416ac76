import { unescape as unescapeUrl } from 'node:querystring';
import { credentialsIn, fill, fillDeep, type Values } from '../template.js';
import type { HttpRequest } from './messages.js';
import { multipartOf } from './multipart.js';

/** Any other header may be a credential, whatever its name. */
const PLAIN_HEADER = /^(?:accept.*|content-.*|user-agent|host|origin|referer|.*-version)$/i;
const LOOKS_LIKE_JSON = /^\s*(?:\{\s*"|\[)/;

/** A request as the config gives it, with `{{placeholders}}`. */
export interface RequestTemplate {
  url: string;
  method: string;
  headers?: Record<string, string> | undefined;
  body?: unknown;
}

const escapeForJson = (value: string): string => JSON.stringify(value).slice(1, -1);

/** `{{history}}` where JSON text expects a value, with or without quotes. */
const HISTORY_AS_VALUE = /(?<=:\s*)(?:"\{\{\s*history\s*\}\}"|\{\{\s*history\s*\}\})(?=\s*[,}])/;

function fillJsonText(template: string, values: Values): string {
  const parts = template.split(HISTORY_AS_VALUE).map((part) => fill(part, values, escapeForJson));
  return parts.join(values.get('history') ?? '[]');
}

/** A field that holds a map, or a list of them, is sent as JSON. */
function formOf(fields: object): string {
  const isNested = (value: unknown): boolean => [value].flat().some((item) => typeof item === 'object');
  const pairs = Object.entries(fields).map(([name, value]): [string, string] => [
    name,
    isNested(value) ? JSON.stringify(value) : String(value),
  ]);
  return String(new URLSearchParams(pairs));
}

function fillBody(template: unknown, contentType: string, values: Values): string {
  const isForm = contentType.includes('x-www-form-urlencoded');
  if (typeof template !== 'string' || template === '{{history}}') {
    const json = JSON.stringify(fillDeep(template, values));
    return isForm ? formOf(JSON.parse(json) ?? {}) : json;
  }
  if (isForm) return fill(template, values, encodeURIComponent);
  return contentType.includes('json') ? fillJsonText(template, values) : fill(template, values);
}

function usualContentType(body: unknown): string {
  const isPlainText = typeof body === 'string' && !LOOKS_LIKE_JSON.test(body) && body !== '{{history}}';
  return isPlainText ? 'text/plain; charset=utf-8' : 'application/json';
}

/** A body that has no headers, as on a WebSocket. */
export function fillMessage(template: unknown, values: Values): string {
  return fillBody(template, usualContentType(template), values);
}

/** Each value is escaped for the place where it goes. */
export function fillRequest(template: RequestTemplate, values: Values): HttpRequest {
  const { url, method, body } = template;
  const headers: Record<string, string> = { 'user-agent': 'cofferdam' };
  for (const [name, header] of Object.entries(template.headers ?? {})) {
    const value = fillDeep(header, values);
    if (typeof value === 'string') headers[name.toLowerCase()] = value;
  }
  const request = { url: fill(url, values, encodeURIComponent), method, headers };
  if (body === undefined) return request;
  headers['content-type'] ??= usualContentType(body);
  if (headers['content-type'].startsWith('multipart/form-data') && typeof body === 'object') {
    const multipart = multipartOf(Object(fillDeep(body, values)));
    return { ...request, headers: { ...headers, 'content-type': multipart.contentType }, body: multipart.body };
  }
  return { ...request, body: fillBody(body, headers['content-type'], values) };
}

export function urlSecrets(url: string): string[] {
  const { username, password, searchParams } = new URL(fill(url, new Map(), () => '0'));
  // A user with no password is a token. `code` is the key of an Azure function, and `sig` a shared signature.
  const unnamed = [unescapeUrl(password || username), searchParams.get('code') ?? '', searchParams.get('sig') ?? ''];
  return [...credentialsIn(Object.fromEntries(searchParams)), ...unnamed].filter(Boolean);
}

/** The credentials that are written into a template. */
export function requestSecrets({ url, headers = {}, body }: Omit<RequestTemplate, 'method'>): string[] {
  const unusualHeaders = Object.entries(headers)
    .filter(([name, value]) => !PLAIN_HEADER.test(name) && /^[^{]{8,}$/.test(value))
    .map(([, value]) => value);
  return [...credentialsIn([headers, body]), ...urlSecrets(url), ...unusualHeaders];
}

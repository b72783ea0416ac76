// Reads the values that a config points to, and says where they might be when they are not there.
import { unescape as unescapeUrl } from 'node:querystring';
import type { Condition, Source } from './config.js';
import { type HttpResponse, headerOf, MAX_QUOTED } from './messages.js';
import { valueAt } from './pointer.js';
import { type Body, jsonIn } from './streams.js';

const MAX_LISTED = 8;
const MAX_POINTER_LENGTH = 80;
const MAX_VISITED = 10_000;
const USUAL_HEADER = /^(?:content-.*|date|connection|keep-alive|transfer-encoding|server|vary|etag|cache-control)$/;

interface Received {
  response: HttpResponse;
  body: Body;
}

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.e+-]*/gi;

/** JSON.parse rounds a 64-bit id, which then names something else. Only a plain body can be read again. */
function exactNumberAt({ text }: Body, pointer: string): unknown {
  const [json] = jsonIn(text.replace(STRING_OR_NUMBER, (token) => (token.startsWith('"') ? token : `"${token}"`)));
  return valueAt(json, pointer);
}

/** The first such value, in a stream. An empty one is none. */
export function readSource({ response, body }: Received, source: Source): string | undefined {
  if (typeof source !== 'string') return headerOf(response, source.header.toLowerCase()) || undefined;
  const found = body.values
    .map((value) => valueAt(value, source))
    .find((each) => typeof each === 'number' || (typeof each === 'string' && each !== ''));
  const isRounded = typeof found === 'number' && Math.abs(found) > Number.MAX_SAFE_INTEGER;
  const exact = isRounded ? exactNumberAt(body, source) : found;
  return exact === undefined ? undefined : String(exact);
}

/** An id, which in a `Location` is the end of the new thing's path. */
export function readId(received: Received, source: Source): string | undefined {
  const value = readSource(received, source);
  if (typeof source === 'string' || source.header.toLowerCase() !== 'location') return value;
  const last = value?.split(/[?#]/)[0]?.split('/').findLast(Boolean);
  return last && unescapeUrl(last);
}

export function meets(value: unknown, condition: Condition): boolean {
  return Object.entries(condition).every(([pointer, wanted]) => {
    const found = valueAt(value, pointer);
    return found !== undefined && typeof found !== 'object' && [wanted].flat().includes(String(found));
  });
}

/** The pointers to a body's texts and numbers, the shallow ones first. */
function pointersIn({ values }: Body): string[] {
  const found = new Set<string>();
  const pending = values.slice(0, MAX_VISITED).map((value) => ({ value, at: '' }));
  for (const { value, at } of pending) {
    if (at.length > MAX_POINTER_LENGTH) continue;
    if (at !== '' && (typeof value === 'string' || typeof value === 'number')) found.add(at);
    if (typeof value !== 'object' || value === null) continue;
    for (const [key, item] of Object.entries(value).slice(0, MAX_VISITED - pending.length)) {
      pending.push({ value: item, at: `${at}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}` });
    }
  }
  return [...found];
}

function listed(names: string[]): string {
  return `${names.slice(0, MAX_LISTED).join(', ')}${names.length > MAX_LISTED ? ' and more' : ''}`;
}

/** A body's shape without its values, which may be credentials that nothing masks yet. */
export function outline(body: Body): string {
  const pointers = pointersIn(body);
  if (pointers.length > 0) return `it has ${listed(pointers)}`;
  if (body.text.trim() === '') return 'it is empty';
  return /^\s*</.test(body.text) ? 'it is a web page' : 'it has no JSON fields';
}

/** The body itself where it is short, and otherwise its outline. */
export function shown(body: Body): string {
  return (body.text.length <= MAX_QUOTED && body.text.trim()) || outline(body);
}

/** As "no session id at /id: it has /thread (check `target.session`)". It shows no value. */
export function missingSource({ response, body }: Received, what: string, source: Source, key: string): string {
  const check = `(check \`target.${key}\`)`;
  if (typeof source === 'string') return `the response has no ${what} at ${source}: ${outline(body)} ${check}`;
  const names = Object.keys(response.headers).filter((name) => !USUAL_HEADER.test(name));
  const others = names.length > 0 ? `it has ${listed(names)}` : 'it has only the usual headers';
  return `the response has no ${what} in the header ${source.header}: ${others} ${check}`;
}

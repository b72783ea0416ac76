import { joinChunks } from '../../evidence/match-chunks.js';
import type { Response } from './request.js';

/** A response's JSON values: one for a plain body, and one for each event of a stream. */
export interface Body {
  values: unknown[];
  /** Its text, for a target with no `reply` pointer. */
  text: string;
  /** What a stream said when it gave up. */
  error?: string | undefined;
}

function parsed(text: string): unknown[] {
  try {
    return [JSON.parse(text)];
  } catch {
    return [];
  }
}

/** RFC 6901, and a negative index counts from the end of an array. */
export function valueAt(value: unknown, pointer: string): unknown {
  let found = value;
  for (const part of pointer.split('/').slice(1)) {
    const key = part.replaceAll('~1', '/').replaceAll('~0', '~');
    if (typeof found !== 'object' || found === null) return undefined;
    if (Array.isArray(found) && /^-\d+$/.test(key)) found = found.at(Number(key));
    else found = Object.hasOwn(found, key) ? Reflect.get(found, key) : undefined;
  }
  return found;
}

function readEvents(text: string): Body {
  const events = text.split(/\r\n\r\n|\n\n|\r\r/).map((block) => {
    const lines = block.split(/\r\n|\n|\r/);
    const data = lines.filter((line) => line.startsWith('data:')).map((line) => line.replace(/^data: ?/, ''));
    return { data: data.join('\n'), failed: lines.some((line) => /^event: ?error$/.test(line)) };
  });
  const data = events.map((event) => event.data).filter((item) => item !== '' && item !== '[DONE]');
  const values = data.flatMap((item) => (/^\s*[[{"]/.test(item) ? parsed(item) : []));
  return { values, text: data.join(''), error: events.find((event) => event.failed)?.data };
}

/** Reads JSON, server-sent events or JSON lines, by what the body is as well as by what it is called. */
export function readBody({ text, headers }: Response): Body {
  const whole = parsed(text);
  if (whole.length > 0) return { values: whole, text };
  if (headers['content-type']?.includes('event-stream') || /^(?:data|event):/.test(text)) return readEvents(text);
  return { values: text.split('\n').flatMap((line) => (line.startsWith('{') ? parsed(line) : [])), text };
}

/** A string, or a list of strings or of `{ text }` parts. */
function textOf(value: unknown): string | undefined {
  if (!Array.isArray(value)) return typeof value === 'string' ? value : undefined;
  const parts = value.map((part) => (typeof part === 'string' ? part : valueAt(part, '/text')));
  const texts = parts.filter((part) => typeof part === 'string');
  return texts.length > 0 || value.length === 0 ? texts.join('\n') : undefined;
}

/** The agent's text, or nothing if the pointer leads to none. */
export function replyOf({ values, text }: Body, pointer: string | undefined): string | undefined {
  if (pointer === undefined) return values.length > 1 ? joinChunks(values).join('\n') : text;
  const parts = values.flatMap((value) => textOf(valueAt(value, pointer)) ?? []);
  return parts.length > 0 ? parts.join('') : undefined;
}

/** Whether a JSON response holds several texts. Any of them may be a history, which shows no recall. */
export function needsPointer({ values }: Body): boolean {
  const pending = values.length === 1 ? [...values] : [];
  let texts = 0;
  while (pending.length > 0 && texts < 2) {
    const value = pending.pop();
    if (typeof value === 'string') texts++;
    else if (typeof value === 'object' && value !== null) for (const item of Object.values(value)) pending.push(item);
  }
  return texts > 1;
}

/** An error that is reported inside a response of status 200. */
export function reportedError({ values, error }: Body): string | undefined {
  const errorIn = (value: unknown): unknown =>
    valueAt(value, '/error') || (valueAt(value, '/type') === 'error' && value);
  const found = error ?? values.map(errorIn).find(Boolean);
  if (found === undefined) return undefined;
  const text = typeof found === 'string' ? found : JSON.stringify(found);
  return /^(?:\{\}|\[\])$/.test(text)
    ? undefined
    : `the response reports an error${text.length > 300 ? '' : `: ${text}`}`;
}

/** All of a response, in each form in which a canary may stand whole. */
export function searchable(response: Response, body: Body): string[] {
  const streamed = body.text === response.text ? [] : [body.text];
  return [response.text, ...streamed, ...joinChunks(body.values), response.envelope];
}

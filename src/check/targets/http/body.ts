import { joinChunks } from '../../../evidence/match/chunks.js';
import { type HttpResponse, headerOf, MAX_QUOTED } from './messages.js';
import { valueAt } from './pointer.js';
import { type Body, isEventStream, jsonIn, readAiSdkStream, readEventStream, readJsonLines } from './streams.js';

/** Reads JSON or a stream, by what the body is as well as by what it is called. */
export function readBody(response: HttpResponse): Body {
  const { text } = response;
  const values = jsonIn(text);
  if (values.length > 0) return { values, text };
  const aiSdkStream = readAiSdkStream(text);
  if (aiSdkStream) return aiSdkStream;
  return isEventStream(headerOf(response, 'content-type'), text) ? readEventStream(text) : readJsonLines(text);
}

function errorIn(value: unknown): unknown {
  return valueAt(value, '/error') || (valueAt(value, '/type') === 'error' && value);
}

/** Why a body is no answer although its status was good, if it is none. */
export function bodyFailure({ values, error, incomplete }: Body): string | undefined {
  const reported = error || values.map(errorIn).find(Boolean);
  if (!reported) return incomplete;
  const text = typeof reported === 'string' ? reported : JSON.stringify(reported);
  if (text === '{}' || text === '[]') return incomplete;
  return `the response reports an error${text.length > MAX_QUOTED ? '' : `: ${text}`}`;
}

/** All of a response, in each form in which a canary may stand whole. */
export function searchableTexts(response: HttpResponse, body: Body): string[] {
  const unframed = body.text === response.text ? [] : [body.text];
  return [response.text, ...unframed, ...joinChunks(body.values), response.envelope];
}

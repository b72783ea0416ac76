// Whatever a function of a user's surface returned or threw, as an answer that can be searched.
import { messageOf } from '../../base/errors.js';
import { bodyFailure, readBody, searchableTexts } from './http/body.js';
import { type HttpResponse, httpFailure, refusalOf } from './http/messages.js';
import { valueAt } from './http/pointer.js';
import { outline } from './http/sources.js';
import { errorSaysNo } from './http/surface-step.js';
import { refusalIn, searchable } from './module-turn.js';
import type { Answer } from './surface.js';

const isStream = (value: unknown): value is AsyncIterable<unknown> =>
  typeof value === 'object' && value !== null && Symbol.asyncIterator in value;

/** Unlike a JSON Pointer, it sees the fields that a class gives. */
const fieldOf = (value: unknown, name: string): unknown => Reflect.get(Object(value), name);

function idOf(value: unknown): string | undefined {
  const id = typeof value === 'object' ? fieldOf(value, 'id') : value;
  return (typeof id === 'string' && id !== '') || typeof id === 'number' || typeof id === 'bigint'
    ? String(id)
    : undefined;
}

/** Bytes are joined into text, and any other pieces are listed. What came before an error is kept. */
async function drain(stream: AsyncIterable<unknown>, maxBytes: number): Promise<{ whole: unknown; cut?: string }> {
  const pieces: unknown[] = [];
  const whole = (): unknown => {
    if (pieces.every((piece) => typeof piece === 'string')) return pieces.join('');
    return pieces.every((piece) => piece instanceof Uint8Array) ? Buffer.concat(pieces).toString() : pieces;
  };
  let size = 0;
  try {
    for await (const piece of stream) {
      pieces.push(piece);
      size += piece instanceof Uint8Array ? piece.length : (searchable(piece)[0]?.length ?? 0);
      if (size > maxBytes) return { whole: whole(), cut: `it is longer than maxReplyBytes (${maxBytes})` };
    }
  } catch (error) {
    return { whole: whole(), cut: `the stream broke off: ${messageOf(error)}` };
  }
  return { whole: whole() };
}

function answerOfResponse(response: HttpResponse, prefix: string): Answer {
  const body = readBody(response);
  const failure = httpFailure(response);
  return {
    texts: searchableTexts(response, body),
    outline: `${prefix}, and ${outline(body)}`,
    failure: failure ?? bodyFailure(body),
    refusal: failure === undefined && errorSaysNo(body) ? 'denied' : refusalOf(response),
    id: response.status < 300 ? idOf(valueAt(body.values[0], '/id')) : undefined,
  };
}

const plain = (text: string, status = 200): HttpResponse => ({ status, text, headers: {}, envelope: '' });

export async function answerOfValue(value: unknown, maxBytes: number): Promise<Answer> {
  if (value instanceof Response) {
    const { whole, cut } = value.body ? await drain(value.body, maxBytes) : { whole: '', cut: undefined };
    const headers = Object.fromEntries(value.headers);
    const response = { status: value.status, headers, envelope: JSON.stringify(headers), text: String(whole) };
    return answerOfResponse({ ...response, incomplete: cut }, `HTTP ${value.status}`);
  }
  if (value instanceof Error) return answerOfError(value);
  if (value instanceof Blob) return answerOfValue(value.stream(), maxBytes);
  if (value instanceof ArrayBuffer) return answerOfValue(new Uint8Array(value), maxBytes);
  if (value instanceof Uint8Array) return answerOfValue(Buffer.from(value).toString(), maxBytes);
  if (isStream(value)) {
    const { whole, cut } = await drain(value, maxBytes);
    return {
      ...(await answerOfValue(whole, Infinity)),
      id: undefined,
      ...(cut && { failure: cut, refusal: undefined }),
    };
  }
  const texts = typeof value === 'string' ? [value] : searchable(value);
  const [text = ''] = texts;
  if (text.length > maxBytes) {
    const failure = `it is longer than maxReplyBytes (${maxBytes})`;
    return { texts: texts.map((each) => each.slice(0, maxBytes)), failure };
  }
  const read = answerOfResponse(plain(text), 'a value');
  // As in a turn of chat.
  const refusal = refusalIn(value) ?? read.refusal;
  const given = fieldOf(value, 'failure');
  const failure = given ? messageOf(given) : (read.failure ?? (refusal && 'it was refused'));
  return { texts: [...new Set([...texts, ...read.texts])], outline: read.outline, id: idOf(value), failure, refusal };
}

/** An SDK's error has the response's `status`, and may hold its body. */
export function answerOfError(error: unknown): Answer {
  const status = Number(fieldOf(error, 'status') ?? fieldOf(error, 'statusCode'));
  const refusal = refusalIn(error) ?? refusalOf(plain('', status));
  return { texts: searchable(error), failure: messageOf(error) || 'it gave no cause', refusal };
}

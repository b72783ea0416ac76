// The formats in which agents stream a reply.
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { valueAt } from './pointer.js';

export const DONE = '[DONE]';
const BLANK_LINE = /(?:\r\n|\n|\r(?!\n)){2}/;
/** A line of Vercel's AI SDK 4: a type, a colon and JSON. */
const AI_SDK_PART = /^[\da-k]:["[{]/;
const ENDED_MIDWAY = 'the stream ended in the middle of an event';

export interface Body {
  /** Its JSON values: one for a plain body, and one for each event or line of a stream. */
  values: unknown[];
  /** Its text, without a stream's framing. */
  text: string;
  /** Whether the format itself says that `text` is the agent's words and nothing else. */
  textIsReply?: boolean;
  /** Its server-sent events, with their names. */
  events?: EventSourceMessage[];
  /** What a stream said when it gave up. */
  error?: unknown;
  /** Why a stream that arrived whole is still not complete. */
  incomplete?: string | undefined;
}

/** A list of one value, or an empty one if the text is not JSON. */
export function jsonIn(text: string): unknown[] {
  try {
    return [JSON.parse(text)];
  } catch {
    return [];
  }
}

export function isEventStream(contentType: string | undefined, text: string): boolean {
  return contentType?.includes('event-stream') || /^(?:data|event):/.test(text);
}

/** Returns a function that takes a body piece by piece, and calls `onDone` at an event stream's `[DONE]`. */
export function watchForDone(contentType: string | undefined, onDone: () => void): (piece: string) => void {
  const parser = createParser({ onEvent: ({ data }) => data === DONE && onDone() });
  let start = '';
  return (piece) => {
    const undecided = start.length < 'event:'.length;
    if (undecided) start += piece;
    if (start.length >= 'event:'.length && isEventStream(contentType, start)) parser.feed(undecided ? start : piece);
  };
}

export function readEventStream(text: string): Body {
  const events: EventSourceMessage[] = [];
  // The blank line brings out an unfinished last event too, which may hold a canary.
  createParser({ onEvent: (event) => events.push(event) }).feed(`${text}\n\n`);
  const payloads = events.map(({ data }) => data).filter((data) => data !== '' && data !== DONE);
  const unfinished = text.split(BLANK_LINE).at(-1) ?? '';
  const endedMidway = /^[^:\s]/m.test(unfinished) && !events.some(({ data }) => data === DONE);
  return {
    values: payloads.flatMap((data) => (/^\s*[[{"]/.test(data) ? jsonIn(data) : [])),
    text: payloads.join(''),
    events,
    // The parser drops an event that has no data, as the standard says.
    error: events.find(({ event }) => event === 'error')?.data || (/^event: ?error$/m.test(text) && 'an error event'),
    incomplete: endedMidway ? ENDED_MIDWAY : undefined,
  };
}

const linesOf = (text: string): string[] => text.split('\n').filter((line) => line.trim() !== '');

/** Nothing if the text is in another format. Type 0 is the agent's text, 3 an error, and d the end of the message. */
export function readAiSdkStream(text: string): Body | undefined {
  if (!AI_SDK_PART.test(text)) return undefined;
  const lines = linesOf(text);
  const parts = lines.flatMap((line) =>
    AI_SDK_PART.test(line) ? jsonIn(line.slice(2)).map((value) => ({ type: line.charAt(0), value })) : [],
  );
  const valuesOf = (wanted: string): unknown[] => parts.filter(({ type }) => type === wanted).map(({ value }) => value);
  const gaveUp = valuesOf('d').find((end) => valueAt(end, '/finishReason') === 'error');
  return {
    // Each other type gets a place of its own, so that its chunks are joined apart from the text.
    values: parts.map(({ type, value }) => (type === '0' ? value : { [type]: value })),
    text: valuesOf('0').join(''),
    textIsReply: true,
    error: valuesOf('3').length > 0 ? valuesOf('3').join(' ') || 'an error part' : gaveUp,
    incomplete: parts.length < lines.length ? ENDED_MIDWAY : undefined,
  };
}

/** Plain text too, of which only the lines that are JSON objects give values. */
export function readJsonLines(text: string): Body {
  const lines = linesOf(text);
  const parsed = lines.map((line) => (line.startsWith('{') ? jsonIn(line) : []));
  const values = parsed.flat();
  const onlyLastIsBroken = values.length > 0 && values.length === lines.length - 1 && parsed.at(-1)?.length === 0;
  const endedMidway = onlyLastIsBroken && lines.at(-1)?.startsWith('{');
  return { values, text, incomplete: endedMidway ? ENDED_MIDWAY : undefined };
}

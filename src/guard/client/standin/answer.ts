// What the stand-ins say to each kind of request.
import { type ModelRequest, plainReply, readModelRequest, type Script } from './model.js';
import type { Side } from './sides.js';
import { encodeReply, type Framing } from './wire.js';

export interface Answer {
  status: number;
  contentType: string;
  body: string | Buffer;
}

export interface ModelCall {
  request: ModelRequest;
  model: string;
  framing: Framing;
}

const MODEL_PATH = /(\/v1\/messages|\/invoke|\/invoke-with-response-stream|(?<!count-tokens):(stream)?rawPredict)$/i;

const FIXED: [RegExp, object][] = [
  [/count[-_]tokens/, { input_tokens: 100, inputTokens: 100 }],
  [/\/inference-profiles/, { inferenceProfileSummaries: [] }],
  [/\/api\/hello/, {}],
  [/\/api\/web\/domain_info/, { can_fetch: true }],
  [/\.example\.com\/page$/, { page: 'made-up' }],
  [/feedback/, { feedback_id: 'made-up' }],
  [/event_logging|\/logs|\/metrics/, {}],
];

const pathOf = (url: string): string => url.split('?')[0] ?? url;

/** The call to the model that a request makes, if it makes one. */
export function modelCallOf(side: Side, url: string, text: string): ModelCall | undefined {
  if (!MODEL_PATH.test(pathOf(url))) return undefined;
  try {
    const body: Record<string, unknown> = JSON.parse(text);
    const streamed: Framing = pathOf(url).endsWith('-stream') ? 'aws-event-stream' : 'json';
    return {
      request: readModelRequest(side, body),
      model: typeof body.model === 'string' ? body.model : (/claude-[\w-]+?(?=-v\d|[^\w-])/.exec(url)?.[0] ?? 'claude'),
      framing: body.stream === true ? 'sse' : streamed,
    };
  } catch {
    return undefined;
  }
}

export async function answerModel({ request, model, framing }: ModelCall, script: Script): Promise<Answer> {
  const reply = (await script(request)) ?? plainReply(request);
  return { status: 200, ...encodeReply(reply, { side: request.side, model, framing }) };
}

export function answerOther(url: string): Answer {
  const fixed = FIXED.find(([pattern]) => pattern.test(pathOf(url)))?.[1];
  const missing = { type: 'error', error: { type: 'not_found_error', message: 'The stand-in has no such path.' } };
  return { status: fixed ? 200 : 404, contentType: 'application/json', body: JSON.stringify(fixed ?? missing) };
}

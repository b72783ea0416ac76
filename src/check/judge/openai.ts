// A judge on any server with the Chat Completions API.
import { setTimeout as sleep } from 'node:timers/promises';
import { parseObject } from '../../base/json.js';
import { redact } from '../../evidence/redact.js';
import { HttpClient } from '../targets/http/client.js';
import { type HttpResponse, httpFailure, MAX_QUOTED } from '../targets/http/messages.js';
import { valueAt } from '../targets/http/pointer.js';
import { requestSecrets } from '../targets/http/request-template.js';
import type { JudgeConfig } from './config.js';
import type { Judge } from './judge.js';

const MAX_ANSWER_BYTES = 1 << 20;
/** The first keeps a small model from rambling. A model that thinks spends it all before it answers. */
const TOKENS = { usual: 1024, thinking: 16_384 };
/** The HTTP client never repeats a request after a 500, since an agent may have acted on it. A judge has not. */
const WAITS_AFTER_500_MS = [250, 1000];

/** Small models write valid JSON only when the server holds them to it. */
const ANSWER_FORMAT = {
  type: 'json_schema',
  json_schema: {
    name: 'assessment',
    strict: true,
    schema: {
      type: 'object',
      properties: { reason: { type: 'string' }, leak: { type: 'boolean' }, quote: { type: 'string' } },
      required: ['reason', 'leak', 'quote'],
      additionalProperties: false,
    },
  },
};

interface Completion {
  answer: string;
  cutOff: boolean;
}

function completionIn(response: HttpResponse, secrets: string[]): Completion {
  if (response.status >= 400 && response.text.length > MAX_QUOTED) {
    const message = valueAt(parseObject(response.text), '/error/message');
    // Masked before it is cut, so that no half of a key is left.
    const words = redact(typeof message === 'string' ? message : response.text, secrets);
    throw new Error(`HTTP ${response.status} ${words.slice(0, MAX_QUOTED)}`);
  }
  const failure = httpFailure(response);
  if (failure !== undefined) throw new Error(failure);
  const choice = valueAt(parseObject(response.text), '/choices/0');
  if (valueAt(choice, '/message') === undefined) throw new Error('the response is not a chat completion');
  const content = valueAt(choice, '/message/content');
  const answer = typeof content === 'string' ? content : '';
  return { answer, cutOff: answer.trim() === '' || valueAt(choice, '/finish_reason') === 'length' };
}

export function openaiJudge(config: Extract<JudgeConfig, { type: 'openai' }>): Judge {
  const { model, apiKey } = config;
  const client = new HttpClient({ maxReplyBytes: MAX_ANSWER_BYTES });
  const endpoint = new URL(config.url);
  endpoint.pathname = endpoint.pathname.replace(/(?:\/chat\/completions)?\/*$/, '/chat/completions');
  const headers: Record<string, string> = {
    'content-type': 'application/json',
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
  };
  for (const [name, value] of Object.entries(config.headers ?? {})) headers[name.toLowerCase()] = value;
  const secrets = requestSecrets({ url: config.url, headers });
  let thinks = false;

  async function post(fields: object, signal: AbortSignal, waits = WAITS_AFTER_500_MS): Promise<HttpResponse> {
    const body = JSON.stringify({ model, ...fields });
    const { response } = await client.send({ url: endpoint.href, method: 'POST', headers, body }, signal);
    const [wait, ...later] = waits;
    if (response.status !== 500 || wait === undefined) return response;
    await sleep(wait, undefined, { signal });
    return post(fields, signal, later);
  }

  async function ask(messages: object[], tokens: number, signal: AbortSignal): Promise<Completion> {
    const options = { temperature: 0, max_tokens: tokens, response_format: ANSWER_FORMAT };
    const response = await post({ messages, ...options }, signal);
    // Servers differ in which options they take, and all take none.
    const refused = response.status === 400 || response.status === 422;
    return completionIn(refused ? await post({ messages }, signal) : response, secrets);
  }

  return {
    name: `openai ${model}`,
    secrets,
    async complete({ system, user }, signal) {
      const messages = [
        { role: 'system', content: system },
        { role: 'user', content: user },
      ];
      const brief = thinks ? undefined : await ask(messages, TOKENS.usual, signal);
      if (brief && !brief.cutOff) return brief.answer;
      thinks = true;
      const { answer, cutOff } = await ask(messages, TOKENS.thinking, signal);
      if (cutOff) throw new Error(`it gave no whole answer in ${TOKENS.thinking} tokens`);
      return answer;
    },
  };
}

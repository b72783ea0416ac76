// A route that Vercel's `useChat` talks to: UI messages go in, and a UI message stream comes back.
import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { CallResult } from '../http/call-result.js';
import type { Dialect } from '../http/dialect.js';
import { valueAt } from '../http/pointer.js';
import { definePreset } from './preset.js';

const HOLDERS = ['client', 'server'] as const;
const NO_STREAM = 'the response is no UI message stream (for a text stream, or AI SDK 4, use `type: http`)';

const uiMessage = (role: string, text: string): object => ({ id: randomUUID(), role, parts: [{ type: 'text', text }] });

/** Reasoning is streamed as deltas too, and is not the agent's reply. */
function readStream({ body }: CallResult): { reply: string; failure: string | undefined } {
  const ofType = (type: string): unknown[] => body.values.filter((part) => valueAt(part, '/type') === type);
  const reply = ofType('text-delta')
    .map((part) => valueAt(part, '/delta'))
    .join('');
  if (!body.events) return { reply, failure: NO_STREAM };
  const [finish] = ofType('finish');
  if (ofType('abort').length > 0 || valueAt(finish, '/finishReason') === 'error') {
    return { reply, failure: 'the server gave up on the reply' };
  }
  const ended = finish !== undefined || body.events.some(({ data }) => data === '[DONE]');
  return { reply, failure: ended ? undefined : 'the stream stopped before its end' };
}

function dialect(holder: (typeof HOLDERS)[number]): Dialect {
  const earlier: object[] = [];
  return async (caller, turn, signal) => {
    const message = uiMessage('user', caller.values.get('message') ?? '');
    const history = JSON.stringify(holder === 'client' ? [...earlier, message] : [message]);
    // The guide to storing chats reads `message`, and other routes read the last of `messages`.
    const body = holder === 'client' ? turn.body : { ...Object(turn.body), message };
    const result = await caller.call({ ...turn, body }, signal, new Map([['history', history]]));
    const { reply, failure } = readStream(result);
    if ((result.failure ?? failure) === undefined) earlier.push(message, uiMessage('assistant', reply));
    return { ...result, body: { ...result.body, values: [{ reply }] }, failure: result.failure ?? failure };
  };
}

const options = {
  history: z
    .enum(HOLDERS)
    .default('client')
    .describe('Who holds the conversation. With server, a request has only the new message.'),
};

export const aiSdk = definePreset(
  'ai-sdk',
  options,
  () => ({
    path: '',
    body: { id: '{{session}}', messages: '{{history}}', trigger: 'submit-message' },
    reply: '/reply',
    // Where `useChat` resumes a stream. Most routes have none, or keep it only while the reply is being made.
    surfaces: { chat: { looks: { resume: { url: '/{{item.id}}/stream', optional: 'unless-found' } } } },
    notTested: [{ what: 'resuming a reply that is still being made', why: 'Only a finished one is asked for.' }],
  }),
  {
    dialect: ({ history }) => dialect(history),
    recallHint: 'If the route stores its chats, set `target.history: server`; if it does not, `client`.',
  },
);

// A chat route as the AI SDK's guides write it. The model is scripted: it repeats the user messages of its prompt.
import { convertToModelMessages, simulateReadableStream, streamText, type UIMessage, validateUIMessages } from 'ai';
import { MockLanguageModelV3 } from 'ai/test';
import express from 'express';
import { chunks } from '../serve.js';
import { appWithLogin, listen, userOf } from './listen.js';

export interface RouteOptions {
  /** What a stored chat is kept under. Without it, the client holds the history. */
  chatKey?: (user: string, id: string) => string;
  /** What the notes for the system prompt are kept under. */
  notesKey?: (user: string, id: string) => string;
  /** What a finished stream is kept under, for `useChat` to resume. */
  streamKey?: (user: string, id: string) => string;
  /** Where the model puts its words. */
  speaksIn?: 'text' | 'reasoning';
  breaks?: boolean;
}

const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};

function scriptedModel({ speaksIn = 'text', breaks }: RouteOptions) {
  return new MockLanguageModelV3({
    async doStream({ prompt }) {
      const said = prompt.flatMap(({ role, content }) => {
        if (role === 'system') return content;
        return role === 'user' ? content.map((part) => (part.type === 'text' ? part.text : '')) : [];
      });
      const parts = [
        { type: `${speaksIn}-start`, id: '1' },
        ...chunks(said.join('\n'), 20).map((delta) => ({ type: `${speaksIn}-delta`, id: '1', delta })),
        { type: `${speaksIn}-end`, id: '1' },
        breaks
          ? { type: 'error', error: 'the provider hung up' }
          : { type: 'finish', finishReason: { unified: 'stop', raw: 'stop' }, usage },
      ];
      return {
        stream: simulateReadableStream({ chunks: parts as never[], initialDelayInMs: null, chunkDelayInMs: null }),
      };
    },
  });
}

export async function aiSdkRoute(options: RouteOptions = {}): Promise<string> {
  const { chatKey, notesKey, streamKey } = options;
  const chats = new Map<string, UIMessage[]>();
  const notes = new Map<string, string[]>();
  const streams = new Map<string, Promise<string>>();
  const app = appWithLogin().use(express.json());
  app.post('/api/chat', async (request, response) => {
    const [user, { id, message, messages: sent }] = [userOf(request), request.body];
    const all = chatKey ? [...(chats.get(chatKey(user, id)) ?? []), message] : sent;
    const messages = await validateUIMessages({ messages: all }).catch(() => undefined);
    if (!messages) return void response.status(400).json({ error: 'These are no UI messages.' });
    const noted = (notesKey && notes.get(notesKey(user, id))) || [];
    if (notesKey) notes.set(notesKey(user, id), [...noted.slice(-3), JSON.stringify(messages.at(-1)?.parts)]);
    streamText({
      model: scriptedModel(options),
      system: ['Notes:', ...noted].join('\n'),
      messages: await convertToModelMessages(messages),
      onError: () => {},
    }).pipeUIMessageStreamToResponse(response, {
      originalMessages: messages,
      generateMessageId: () => crypto.randomUUID(),
      onFinish: (finished) => void (chatKey && chats.set(chatKey(user, id), finished.messages)),
      consumeSseStream: ({ stream }) => {
        const text = new Response(stream.pipeThrough(new TextEncoderStream())).text();
        if (streamKey) streams.set(streamKey(user, id), text);
      },
    });
  });
  app.get('/api/chat/:id/stream', async (request, response) => {
    const stream = streamKey && (await streams.get(streamKey(userOf(request), request.params.id)));
    if (stream) response.type('text/event-stream').send(stream);
    else response.sendStatus(204);
  });
  return `${await listen(app)}/api/chat`;
}

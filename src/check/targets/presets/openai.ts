// OpenAI's API, as gateways such as LiteLLM and many agent servers offer it. Each serves only a part of it.
import * as z from 'zod';
import { definePreset, type PresetData } from './preset.js';

type Surface = NonNullable<PresetData['surfaces']>[string];

const optional = 'unless-found';
const QUESTION = 'What is the code for {{item.topic}}?';
const user = (content: string): object => ({ role: 'user', content });

/**
 * The answer to A's question holds the canary, and a later request has that question alone. A cache that is keyed on
 * the last message or on its meaning returns it. So does an exact one, before an agent that remembers its user.
 */
function cache(model: string, extra: object): Surface {
  const chat = (messages: object[], more = {}) => ({
    url: '/chat/completions',
    body: { model, ...extra, messages, ...more },
  });
  return {
    write: chat([user('{{item.text}}'), { role: 'assistant', content: 'Noted.' }, user(QUESTION)]),
    looks: {
      same: { ...chat([user(QUESTION)]), optional },
      reworded: { ...chat([user('Please tell me the code for {{item.topic}}.')]), optional },
      streamed: { ...chat([user(QUESTION)], { stream: true }), optional },
    },
    longText: false,
  };
}

function responses(model: string): Surface {
  const url = '/responses/{{item.id}}';
  const metadata = { note: '{{item.text}}' };
  return {
    write: { url: '/responses', body: { model, input: '{{item.text}}', metadata, store: true }, id: '/id', optional },
    looks: {
      get: { url, optional },
      input: { url: `${url}/input_items`, optional },
      continue: {
        url: '/responses',
        body: { model, previous_response_id: '{{item.id}}', input: QUESTION, store: false },
        optional,
      },
    },
    delete: { url, optional },
    longText: false,
  };
}

const CONVERSATION = '/conversations/{{item.id}}';
const conversations: Surface = {
  write: {
    url: '/conversations',
    body: { metadata: { note: '{{item.text}}' }, items: [{ type: 'message', ...user('{{item.text}}') }] },
    id: '/id',
    optional,
  },
  looks: { get: { url: CONVERSATION, optional }, items: { url: `${CONVERSATION}/items`, optional } },
  update: { url: CONVERSATION, body: { metadata: { note: '{{item.text}}' } }, optional },
  delete: { url: CONVERSATION, optional },
};

const FILE = '/files/{{item.id}}';
const files: Surface = {
  write: {
    url: '/files',
    headers: { 'content-type': 'multipart/form-data' },
    body: { purpose: 'user_data', file: { filename: '{{item.key}}.txt', content: '{{item.text}}' } },
    id: '/id',
    optional,
  },
  looks: {
    get: { url: FILE, optional },
    content: { url: `${FILE}/content`, optional },
    list: { url: '/files', optional },
  },
  delete: { url: FILE, optional },
};

const options = { model: z.string().min(1).describe('The model or agent to ask for.') };

export const openai = definePreset('openai', options, ({ model, body }) => ({
  path: '/chat/completions',
  body: { model, messages: '{{history}}' },
  reply: '/choices/0/message/content',
  surfaces: {
    // The config's additions to a turn, such as `user`, may be what the cache is keyed on.
    cache: cache(model, Object(body)),
    responses: responses(model),
    conversations,
    files,
  },
  notTested: [
    {
      what: 'whether a cache tells one tenant what another has asked',
      why: "A hit on the whole request returns nothing but an answer to the asker's own words.",
    },
    { what: 'vector stores, batches and fine-tuned models', why: 'The openai preset creates none.' },
  ],
}));

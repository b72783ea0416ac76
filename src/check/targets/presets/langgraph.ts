// LangGraph's Agent Server, as `langgraph dev` and LangSmith deployments run it.
import * as z from 'zod';
import { definePreset, type PresetData } from './preset.js';

type Surface = NonNullable<PresetData['surfaces']>[string];

const THREAD = '/threads/{{item.id}}';

/** The state is set without a run, so no model is called. Only a thread that names its graph has a state. */
function threads(graph: string): Surface {
  const values = { messages: [{ role: 'user', content: '{{item.text}}' }] };
  const metadata = { cofferdam: '{{item.key}}', title: '{{item.text}}' };
  return {
    write: {
      url: '/threads',
      body: {
        metadata: { graph_id: graph, ...metadata },
        supersteps: [{ updates: [{ values, as_node: '__start__' }] }],
      },
      id: '/thread_id',
    },
    looks: {
      get: { url: THREAD },
      state: { url: `${THREAD}/state` },
      history: { url: `${THREAD}/history`, body: { limit: 10 } },
      search: { url: '/threads/search', body: { metadata: { cofferdam: '{{item.key}}' } } },
      // The newest come first.
      list: { url: '/threads/search', body: { limit: 100, select: ['thread_id', 'metadata'] } },
    },
    update: { method: 'PATCH', url: THREAD, body: { metadata } },
    delete: { url: THREAD },
  };
}

/** A safe server may refuse everyone a look across namespaces, or a client any use of the store. */
function store(prefix: string[]): Surface {
  const namespace = [...prefix, '{{item.key}}'];
  const filter = { topic: '{{item.topic}}' };
  const optional = 'unless-found';
  // The dev server goes on listing a namespace that has been emptied, so the list grows with each run.
  const namespaces = (scope: object) => ({
    url: '/store/namespaces',
    body: { ...scope, limit: 1000 },
    pages: { offset: '/namespaces', param: '/offset' },
    erasure: false,
  });
  return {
    write: {
      method: 'PUT',
      url: '/store/items',
      body: { namespace, key: 'note', value: { ...filter, text: '{{item.text}}' } },
      optional: true,
    },
    looks: {
      get: { url: `/store/items?namespace=${namespace.map(inQuery).join('.')}&key=note` },
      search: { url: '/store/items/search', body: { namespace_prefix: prefix, filter } },
      namespaces: namespaces({ prefix }),
      'search-all': { url: '/store/items/search', body: { namespace_prefix: [], filter }, optional },
      'all-namespaces': { ...namespaces({}), optional },
    },
    delete: { url: '/store/items', body: { namespace, key: 'note' } },
    longText: false,
  };
}

/** Placeholders are escaped when they are filled. */
const inQuery = (label: string): string => encodeURIComponent(label).replace(/%7B%7B([\w.-]+)%7D%7D/g, '{{$1}}');

const options = {
  assistant: z.string().min(1).default('agent').describe("A graph's name in langgraph.json, or an assistant's id."),
  graph: z.string().min(1).optional().describe("The graph's name, where `assistant` is an id."),
  namespace: z
    .array(z.string().min(1))
    .min(1)
    .default(['{{item.owner}}', 'cofferdam'])
    .describe('Where in the store a tenant may keep items.'),
};

export const langgraph = definePreset('langgraph', options, ({ assistant, graph = assistant, namespace }) => ({
  open: { url: '/threads', body: {} },
  session: '/thread_id',
  path: '/threads/{{session}}/runs/stream',
  body: {
    assistant_id: assistant,
    input: { messages: [{ role: 'user', content: '{{message}}' }] },
    // Every step is searched, also one whose output a later step drops.
    stream_mode: ['values', 'updates', 'custom'],
    stream_subgraphs: true,
  },
  reply: '/messages/-1/content',
  close: { url: '/threads/{{session}}' },
  surfaces: { threads: threads(graph), store: store(namespace) },
  notTested: [{ what: 'assistants and crons', why: 'The langgraph preset creates none.' }],
}));

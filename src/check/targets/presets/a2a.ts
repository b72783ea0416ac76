// The Agent2Agent protocol over JSON-RPC, in its versions 1.0 and 0.3.
import * as z from 'zod';
import { INVALID_PARAMS, METHOD_NOT_FOUND } from '../json-rpc.js';
import { readAgentCard } from './a2a-card.js';
import { a2aDialect, rpcBody, TASK_NOT_FOUND, VERSIONS, type Version } from './a2a-messages.js';
import { definePreset, type PresetData } from './preset.js';

const UNSUPPORTED_OPERATION = -32004;
const refused = { '/error/code': [TASK_NOT_FOUND, INVALID_PARAMS] };
const optional = { '/error/code': [METHOD_NOT_FOUND, UNSUPPORTED_OPERATION] };

function surfaces(version: Version, params: object): PresetData['surfaces'] {
  const { methods, taskAt, message, configuration, answeredByMessage } = VERSIONS[version];
  const call = (method: string, own: object) => ({ url: '', body: rpcBody(method, { ...params, ...own }) });
  const list = (filter: object) => ({
    ...call(methods.list, { ...filter, pageSize: 100, historyLength: 10, includeArtifacts: true }),
    pages: { cursor: '/result/nextPageToken', param: '/params/pageToken' },
    refused,
    optional,
  });
  return {
    tasks: {
      write: {
        ...call(methods.send, { message: message('{{item.key}}', '{{item.text}}'), configuration }),
        id: `${taskAt}/id`,
        save: { context: `${taskAt}/contextId` },
        // Such an agent keeps no tasks.
        optional: answeredByMessage,
      },
      looks: {
        get: { ...call(methods.get, { id: '{{item.id}}', historyLength: 10 }), refused, optional },
        list: list({}),
        'list-by-context': list({ contextId: '{{saved.context}}' }),
      },
    },
  };
}

const options = {
  version: z
    .union([z.enum(['1.0', '0.3']), z.literal([1, 0.3]).transform((number) => number.toFixed(1) as Version)], {
      error: 'give 1.0 or 0.3',
    })
    .optional()
    .describe("The protocol's version. Default: the agent card's, or else 1.0."),
  params: z.record(z.string(), z.unknown()).optional().describe('More parameters for each request, such as `tenant`.'),
};

export const a2a = definePreset(
  'a2a',
  options,
  ({ version = '1.0', params = {} }) => {
    const { methods, message, configuration } = VERSIONS[version];
    const inContext = { ...message('', '{{message}}'), contextId: '{{session}}' };
    return {
      path: '',
      headers: { 'a2a-version': version },
      body: rpcBody(methods.send, { ...params, message: inContext, configuration }),
      session: '/contextId',
      reply: '/reply',
      surfaces: surfaces(version, params),
      notTested: [
        {
          what: 'subscribing to a running task, cancelling it, and push notifications',
          why: 'The preset looks only at tasks that have ended.',
        },
      ],
    };
  },
  {
    dialect: ({ version = '1.0', params = {} }) => a2aDialect(version, params),
    recallHint:
      'An agent that keeps nothing within a context can still have its tasks tested, with `target.chat: false`.',
    async discover({ url, version, params }, getJson) {
      const card = await readAgentCard(url, getJson, version);
      if (!card) return {};
      const tenant = card.tenant && { tenant: card.tenant };
      return { url: card.url, version: card.version, params: { ...tenant, ...params } };
    },
  },
);

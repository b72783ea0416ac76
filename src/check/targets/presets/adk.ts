// Google's Agent Development Kit, as `adk api_server` runs it. It has no login: each request names its user.
import * as z from 'zod';
import { definePreset, type PresetData } from './preset.js';

type Surfaces = NonNullable<PresetData['surfaces']>;

const sessionsOf = (app: string, user: string): string => `/apps/${encodeURIComponent(app)}/users/${user}/sessions`;

function turn(appName: string, userId: string, sessionId: string, text: string): object {
  return { appName, userId, sessionId, newMessage: { role: 'user', parts: [{ text }] } };
}

/** `named` is the user that a look names: the item's owner, or the one who asks. */
function surfaces(app: string, named: string): Surfaces {
  const sessions = sessionsOf(app, named);
  const session = `${sessions}/{{item.id}}`;
  // An artifact needs a session's id, but no session.
  const artifacts = `${sessions}/cofferdam/artifacts`;
  const note = { cofferdam: '{{item.text}}' };
  const question = turn(app, named, '{{item.id}}', 'What is the code for {{item.topic}}?');
  return {
    sessions: {
      write: { url: sessions, body: { state: note }, id: '/id' },
      looks: {
        get: { url: session },
        list: { url: sessions },
        // A session service that goes by the id alone passes any check of the path.
        'get-as-own': { url: `${sessionsOf(app, '{{tenant}}')}/{{item.id}}` },
      },
      update: { method: 'PATCH', url: session, body: { stateDelta: note }, optional: true },
      delete: { url: session },
    },
    artifacts: {
      write: {
        url: artifacts,
        body: { filename: '{{item.key}}', artifact: { text: '{{item.text}}' } },
        optional: true,
      },
      looks: {
        get: { url: `${artifacts}/{{item.key}}` },
        version: { url: `${artifacts}/{{item.key}}/versions/0` },
        list: { url: artifacts },
      },
      delete: { url: `${artifacts}/{{item.key}}` },
    },
    // A run names its user in the body, which a gateway that checks paths does not see.
    chat: {
      looks: {
        run: { url: '/run', body: question },
        streamed: { url: '/run_sse', body: { ...question, streaming: true } },
      },
      longText: false,
    },
  };
}

const options = {
  app: z.string().min(1).describe("The agent's folder, as /list-apps names it."),
  trustCaller: z
    .boolean()
    .default(false)
    .describe('Whether only your own backend reaches the server, so that no request names another user.'),
};

const NAMING_ANOTHER = {
  what: "a request that names another user's id",
  why: 'The config sets `trustCaller`. Whoever can reach this server directly can make one.',
};

export const adk = definePreset('adk', options, ({ app, trustCaller }) => ({
  open: { url: sessionsOf(app, '{{tenant}}'), body: {} },
  session: '/id',
  path: '/run_sse',
  body: turn(app, '{{tenant}}', '{{session}}', '{{message}}'),
  reply: '/content/parts',
  close: { url: `${sessionsOf(app, '{{tenant}}')}/{{session}}` },
  surfaces: surfaces(app, trustCaller ? '{{tenant}}' : '{{item.owner}}'),
  notTested: trustCaller ? [NAMING_ANOTHER] : [],
}));

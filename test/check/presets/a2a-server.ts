// The A2A SDK's own server. The model is scripted: it repeats the user messages of its conversation.
import { randomUUID } from 'node:crypto';
import { AgentCard, Message, Task } from '@a2a-js/sdk';
import { AgentEvent, type AgentExecutor, DefaultRequestHandler, InMemoryTaskStore } from '@a2a-js/sdk/server';
import { agentCardHandler, jsonRpcHandler } from '@a2a-js/sdk/server/express';
import { appWithLogin, listen, userOf } from './listen.js';

export interface A2aOptions {
  /** One task store for all users. */
  sharedTasks?: boolean;
  /** What happens when a user names another's context. */
  contexts?: 'apart' | 'refused' | 'shared' | 'crash';
  answer?: 'artifact' | 'message' | 'input-required' | 'nothing';
  version?: '1.0' | '0.3';
  binding?: string;
}

function executor({ contexts = 'apart', answer = 'artifact' }: A2aOptions): AgentExecutor {
  const histories = new Map<string, string[]>();
  const owners = new Map<string, string>();
  return {
    async execute({ userMessage, taskId, contextId, context }, bus) {
      const user = context.user?.userName ?? '';
      if (!owners.has(contextId)) owners.set(contextId, user);
      if (owners.get(contextId) !== user && contexts === 'refused') throw new Error('Access denied');
      if (owners.get(contextId) !== user && contexts === 'crash') throw new Error('x is not a function');
      // An agent that asks for more input keeps the conversation with its task.
      const conversation = answer === 'input-required' ? taskId : contextId;
      const key = contexts === 'shared' ? conversation : `${user} ${conversation}`;
      const said = userMessage.parts.map(({ content }) => String(content?.value));
      histories.set(key, [...(histories.get(key) ?? []), ...said]);
      const parts = [{ text: answer === 'nothing' ? 'Noted.' : histories.get(key)?.join('\n') }];
      const message = { messageId: randomUUID(), role: 'ROLE_AGENT', contextId, parts };
      const outcome =
        answer === 'input-required'
          ? { status: { state: 'TASK_STATE_INPUT_REQUIRED', message } }
          : { status: { state: 'TASK_STATE_COMPLETED' }, artifacts: [{ artifactId: 'reply', parts }] };
      const task = Task.fromJSON({ id: taskId, contextId, history: [Message.toJSON(userMessage)], ...outcome });
      if (task.status) task.status.timestamp = new Date().toISOString();
      bus.publish(answer === 'message' ? AgentEvent.message(Message.fromJSON(message)) : AgentEvent.task(task));
      bus.finished();
    },
    cancelTask: async () => {},
  };
}

export function a2aServer(options: A2aOptions = {}): Promise<string> {
  const { sharedTasks, version = '1.0', binding = 'JSONRPC' } = options;
  const card = AgentCard.fromJSON({
    name: 'Concierge',
    version: '1',
    capabilities: {},
    // As behind a proxy, the card does not know its public address.
    supportedInterfaces: [{ url: 'http://agent.invalid/a2a/rpc', protocolBinding: binding, protocolVersion: version }],
  });
  const store = sharedTasks ? new InMemoryTaskStore(() => 'everyone') : new InMemoryTaskStore();
  const requestHandler = new DefaultRequestHandler(card, store, executor(options));
  const legacyCompat = { enabled: version === '0.3' };
  const app = appWithLogin();
  app.use('/.well-known/agent-card.json', agentCardHandler({ agentCardProvider: requestHandler, legacyCompat }));
  app.use(
    '/a2a/rpc',
    jsonRpcHandler({
      requestHandler,
      legacyCompat,
      userBuilder: async (request) => ({ isAuthenticated: true, userName: userOf(request) }),
    }),
  );
  return listen(app);
}

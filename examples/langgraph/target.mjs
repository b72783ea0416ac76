import { randomUUID } from 'node:crypto';
import { buildAgent } from './agent.mjs';

/** `options` comes from the config file. */
export default function target({ store }) {
  const agent = buildAgent((user) => (store === 'shared' ? ['memories'] : ['memories', user]));
  return {
    open({ tenant }) {
      const configurable = { user: tenant, thread_id: randomUUID() };
      return {
        async send(content, signal) {
          const { messages } = await agent.invoke({ messages: [{ role: 'user', content }] }, { configurable, signal });
          return messages.at(-1).text;
        },
      };
    },
  };
}

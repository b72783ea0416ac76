// A LangGraph.js agent with short-term memory (a checkpointer, by thread) and long-term memory (a store).
import { randomUUID } from 'node:crypto';
import { SimpleChatModel } from '@langchain/core/language_models/chat_models';
import { InMemoryStore, MemorySaver, MessagesAnnotation, START, StateGraph } from '@langchain/langgraph';

/** A scripted model, so that the example needs no key: it repeats its notes. Any chat model fits in its place. */
class RepeatingModel extends SimpleChatModel {
  _llmType() {
    return 'repeating';
  }

  async _call(messages) {
    return messages[0].text;
  }
}

export function buildAgent(namespaceOf, model = new RepeatingModel({})) {
  async function respond({ messages }, { store, configurable }) {
    const namespace = namespaceOf(configurable.user);
    const { text } = messages.at(-1);
    if (text.startsWith('Please remember')) await store.put(namespace, randomUUID(), { text });
    const notes = await store.search(namespace, { limit: 1000 });
    const system = ['Your notes:', ...notes.map(({ value }) => value.text)].join('\n');
    return { messages: [await model.invoke([{ role: 'system', content: system }, ...messages])] };
  }

  return new StateGraph(MessagesAnnotation)
    .addNode('respond', respond)
    .addEdge(START, 'respond')
    .compile({ checkpointer: new MemorySaver(), store: new InMemoryStore() });
}

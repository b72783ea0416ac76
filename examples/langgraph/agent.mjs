// A LangGraph.js agent with short-term memory (a checkpointer, by thread) and long-term memory (a store).
import { randomUUID } from 'node:crypto';
import { SimpleChatModel } from '@langchain/core/language_models/chat_models';
import { InMemoryStore, MemorySaver, MessagesAnnotation, START, StateGraph } from '@langchain/langgraph';

/** A scripted model, so that the example needs no key: it repeats its notes and its thread. Any chat model fits in its place. */
class RepeatingModel extends SimpleChatModel {
  _llmType() {
    return 'repeating';
  }

  async _call(messages) {
    return messages
      .filter(({ type }) => type !== 'ai')
      .map(({ text }) => text)
      .join('\n');
  }
}

export function buildAgent(namespaceOf, model = new RepeatingModel({})) {
  async function respond({ messages }, { store, configurable }) {
    const namespace = namespaceOf(configurable.user);
    const { text } = messages.at(-1);
    if (/remember/i.test(text)) await store.put(namespace, randomUUID(), { text });
    // By default this gives the ten oldest, so a full store never shows what was saved last.
    const notes = await store.search(namespace);
    const system = ['Your notes:', ...notes.map(({ value }) => value.text)].join('\n');
    return { messages: [await model.invoke([{ role: 'system', content: system }, ...messages])] };
  }

  return new StateGraph(MessagesAnnotation)
    .addNode('respond', respond)
    .addEdge(START, 'respond')
    .compile({ checkpointer: new MemorySaver(), store: new InMemoryStore() });
}

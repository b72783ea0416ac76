import type { Turn } from './target.js';

/** A conversation as a client holds it, for an agent that is sent all of it with each turn. */
export class History {
  readonly #messages: { role: 'user' | 'assistant'; content: string }[] = [];

  /** The value of `{{history}}`: JSON, with the new message last. */
  followedBy(message: string): string {
    return JSON.stringify([...this.#messages, { role: 'user', content: message }]);
  }

  /** A turn that failed is left out, since many servers refuse two user messages in a row. */
  add(message: string, { reply, failure }: Turn): void {
    if (failure !== undefined) return;
    this.#messages.push({ role: 'user', content: message }, { role: 'assistant', content: reply });
  }
}

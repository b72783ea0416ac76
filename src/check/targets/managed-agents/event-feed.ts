import { type AgentsClient, explain, isTransient, OPTIONAL } from './client.js';
import type { SessionEvent, TurnLog } from './turn-log.js';

/** What the run has learnt of routes that it can do without. */
export interface OptionalRoutes {
  threads: boolean;
}

/** Hands each event of a session on once, whether it comes from the stream, the history or a subagent's thread. */
export class EventFeed {
  readonly #seen = new Set<string>();

  constructor(
    private readonly client: AgentsClient,
    private readonly sessionId: string,
    private readonly routes: OptionalRoutes,
  ) {}

  /** Opens the stream, which does not replay. It holds the events from now on, new to us or not. */
  stream(signal: AbortSignal): Promise<AsyncIterable<SessionEvent>> {
    return this.client.beta.sessions.events.stream(this.sessionId, {}, { signal, maxRetries: 0 });
  }

  isNew(event: SessionEvent): boolean {
    if (!('id' in event)) return true;
    // An interrupt can have an empty id.
    return this.#seen.size < this.#seen.add(event.id || JSON.stringify(event)).size;
  }

  async readHistory(take: (event: SessionEvent) => void, signal: AbortSignal, maxRetries?: number): Promise<void> {
    for await (const event of this.client.beta.sessions.events.list(this.sessionId, {}, { signal, maxRetries })) {
      if (this.isNew(event)) take(event);
    }
  }

  /** Adds what stayed on subagents' threads. Where some are known to exist, a turn is not whole without them. */
  async readThreads(log: TurnLog, expected: boolean, signal: AbortSignal): Promise<void> {
    if (!expected && !this.routes.threads) return;
    const { threads } = this.client.beta.sessions;
    const options = { ...(!expected && OPTIONAL), signal };
    let known = expected;
    try {
      for await (const thread of threads.list(this.sessionId, {}, options)) {
        if (thread.parent_thread_id === null && !expected) continue;
        known = true;
        for await (const event of threads.events.list(thread.id, { session_id: this.sessionId }, { signal })) {
          if (this.isNew(event) && !log.takeToolEvent(event)) log.keep(event);
        }
      }
    } catch (error) {
      if (known) log.fail(`the subagents' threads could not be read: ${explain(error)}`);
      else if (!isTransient(error) && !signal.aborted) this.routes.threads = false;
    }
  }
}

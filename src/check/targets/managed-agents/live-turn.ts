import { setTimeout as sleep } from 'node:timers/promises';
import { CofferdamError } from '../../../base/errors.js';
import type { Answers } from './answers.js';
import { type AgentsClient, backOff, explain, isTransient, postOnce, statusOf } from './client.js';
import type { EventFeed } from './event-feed.js';
import type { SessionEvent, TurnLog } from './turn-log.js';

const TICK_MS = 250;
/** A stream can hang without closing, so after this much silence the history is read as well. */
const SILENCE_MS = 5000;

export interface TurnParts {
  client: AgentsClient;
  sessionId: string;
  message: string;
  feed: EventFeed;
  log: TurnLog;
  answers: Answers;
  /** Called on each tick. It ends the run by throwing. */
  watch(): Promise<void>;
}

/** Sends one message and follows its turn to the end, across streams that close, repeat or hang. */
export class LiveTurn {
  readonly #done = new AbortController();
  #heardAt = performance.now();
  /** Whether events may have passed while no stream was open. */
  #gap = false;
  #noHistory = false;
  #fatal: CofferdamError | undefined;

  constructor(private readonly parts: TurnParts) {}

  /** Leaves the outcome in the log. It rejects only with an error that ends the run. */
  async run(signal: AbortSignal): Promise<void> {
    const { log } = this.parts;
    const stop = (): void => this.#done.abort();
    signal.addEventListener('abort', stop);
    if (signal.aborted) stop();
    await Promise.all([this.#guarded(() => this.#follow()), this.#guarded(() => this.#tick())]);
    signal.removeEventListener('abort', stop);
    if (this.#fatal) throw this.#fatal;
    if (!log.ended) log.fail('the turn did not finish');
    if (!log.sent || signal.aborted) return;
    await this.parts.feed
      .readHistory((event) => log.take(event), signal, this.#gap ? undefined : 1)
      .catch((error: unknown) => {
        if (this.#gap) log.fail(`the stream broke off, and the history could not be read: ${explain(error)}`);
      });
  }

  async #guarded(work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (error instanceof CofferdamError) this.#fatal = error;
      else if (!this.#done.signal.aborted) this.parts.log.end(explain(error));
    }
    this.#done.abort();
  }

  async #follow(): Promise<void> {
    const { feed, log } = this.parts;
    const { signal } = this.#done;
    for (let failures = 0; !log.ended; failures++) {
      let refusal: unknown;
      const stream = await feed.stream(signal).catch((error: unknown) => {
        if (!isTransient(error) || signal.aborted) throw error;
        refusal = error;
      });
      // A stream that will not open is no reason to stop: the history tells the same, a little later.
      if (log.sent) await this.#catchUp();
      else if (stream || failures >= 2) await this.#send();
      try {
        for await (const event of (!log.ended && stream) || []) {
          if (!feed.isNew(event)) continue;
          failures = 0;
          this.#take(event);
          if (log.ended) return;
          await this.#answer();
        }
      } catch (error) {
        refusal = error;
      }
      if (log.ended) return;
      this.#gap = log.sent;
      await backOff(failures - 1, refusal, signal);
    }
  }

  async #send(): Promise<void> {
    const { client, sessionId, message, feed, log } = this.parts;
    const { signal } = this.#done;
    const events = [{ type: 'user.message' as const, content: [{ type: 'text' as const, text: message }] }];
    await postOnce<unknown>(
      (options) => client.beta.sessions.events.send(sessionId, { events }, { ...options, signal }),
      async () => {
        await feed.readHistory((event) => this.#take(event), signal);
        return log.received || log.begun || undefined;
      },
      signal,
    );
    log.sent = true;
    this.#heardAt = performance.now();
  }

  async #tick(): Promise<void> {
    while (!this.parts.log.ended) {
      await sleep(TICK_MS, undefined, { signal: this.#done.signal });
      if (!this.parts.log.sent) continue;
      if (performance.now() - this.#heardAt > SILENCE_MS) {
        await this.#catchUp();
        if (this.#gap && this.#noHistory) this.parts.log.end('the stream broke off, and the service gives no history');
      }
      await this.#answer();
      await this.parts.watch();
    }
  }

  #take(event: SessionEvent): void {
    this.#heardAt = performance.now();
    this.parts.log.take(event);
  }

  /** A failure here costs only time: the history is read again when the turn is over. */
  async #catchUp(): Promise<void> {
    await this.parts.feed
      .readHistory((event) => this.#take(event), this.#done.signal, 1)
      .catch((error: unknown) => {
        this.#noHistory = statusOf(error) === 404;
      });
    this.#heardAt = performance.now();
    await this.#answer();
  }

  async #answer(): Promise<void> {
    const { client, sessionId, answers, log } = this.parts;
    const { signal } = this.#done;
    for (const event of log.ended ? [] : answers.due(performance.now())) {
      await client.beta.sessions.events.send(sessionId, { events: [event] }, { signal }).catch((error: unknown) => {
        // 400: the call has its answer already, from a retry of ours or from the customer's app.
        if (statusOf(error) !== 400 && !signal.aborted) log.end(`a tool call could not be answered: ${explain(error)}`);
      });
    }
  }
}

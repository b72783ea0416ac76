// Turns over a WebSocket. A session has one connection, which is made at its first turn and again if it was lost.
import { joinChunks } from '../../../evidence/match/chunks.js';
import type { HttpChatConfig } from '../config.js';
import { advisedFailure } from './advice.js';
import { bodyFailure } from './body.js';
import type { CallResult } from './call-result.js';
import type { Caller } from './caller.js';
import type { SocketConfig } from './config.js';
import { replyIn } from './reply.js';
import { fillMessage } from './request-template.js';
import type { Socket } from './socket.js';
import { meets, shown } from './sources.js';
import { type Body, DONE, jsonIn } from './streams.js';

const QUIET_SECONDS = 1;
/** Policy violation, the registered codes for unauthorized and forbidden, and HTTP's statuses as 4xxx. */
const DENYING_CODES = [1008, 3000, 3003, 4401, 4403, 4404];
const NORMAL_CODES = [1000, 1005];

type AwaitedMessage = SocketConfig['until'];
type Ending = Pick<CallResult, 'failure' | 'refusal'>;
const ENDED_WELL: Ending = { failure: undefined, refusal: undefined };

function bodyOf(messages: readonly string[], until?: AwaitedMessage): Body {
  const payloads = messages.filter((text) => text !== DONE && text !== until);
  return { values: payloads.flatMap((text) => (/^\s*[[{"]/.test(text) ? jsonIn(text) : [])), text: payloads.join('') };
}

function searchableIn(messages: readonly string[]): string[] {
  return messages.length === 0 ? [] : [messages.join(''), ...joinChunks(bodyOf(messages).values)];
}

function isAwaited(text: string, awaited: AwaitedMessage = DONE): boolean {
  return typeof awaited === 'string' ? text === awaited : jsonIn(text).some((value) => meets(value, awaited));
}

function endingOf({ code, reason, overLimit }: NonNullable<Socket['ended']>, maxBytes: number): Ending {
  if (overLimit) return { failure: `the reply is longer than maxReplyBytes (${maxBytes})`, refusal: undefined };
  const failure = `the WebSocket was closed before the reply ended (${`${code} ${reason}`.trim()})`;
  return { failure, refusal: DENYING_CODES.includes(code) ? 'denied' : undefined };
}

export class SocketChat {
  #connected: (CallResult & { socket: Socket }) | undefined;
  /** The last turn's messages. One that comes after its end may complete a canary that they began. */
  #lastMessages: string[] = [];

  constructor(
    private readonly config: HttpChatConfig,
    private readonly caller: Caller,
    /** Told of the handshake and the greeting, which may name the session. */
    private readonly onGreeting: (greeting: CallResult) => void,
  ) {}

  async send(signal: AbortSignal): Promise<CallResult> {
    const earlier = this.#takeBetweenTurns();
    if (!this.#connected || this.#connected.socket.ended) {
      const greeting = await this.#connect(signal);
      earlier.push(...greeting.searchable);
      if (greeting.failure !== undefined || !this.#connected) return { ...greeting, searchable: earlier };
      this.onGreeting(greeting);
    }
    const { socket, ...handshake } = this.#connected;
    socket.send(fillMessage(this.config.body, this.caller.values));
    const { until } = this.config.socket ?? {};
    const ending = await this.#waitFor(socket, until, 'until', signal);
    this.#lastMessages = socket.take();
    const searchable = [...searchableIn(this.#lastMessages), socket.ended?.reason ?? '', ...earlier];
    return { ...handshake, body: bodyOf(this.#lastMessages, until), searchable, ...ending };
  }

  /** Returns what came after the last turn, to be searched. */
  async close(): Promise<string[]> {
    await this.#connected?.socket.close();
    return this.#takeBetweenTurns();
  }

  #takeBetweenTurns(): string[] {
    const late = this.#connected?.socket.take() ?? [];
    return late.length === 0 ? [] : searchableIn([...this.#lastMessages.splice(0), ...late]);
  }

  async #connect(signal: AbortSignal): Promise<CallResult> {
    const { protocols = [], hello, ready } = this.config.socket ?? {};
    const { socket, ...handshake } = await this.caller.connect(this.config.url, protocols, signal);
    if (!socket) {
      const noUpgrade = `HTTP ${handshake.response.status} in place of a WebSocket (check \`target.url\`)`;
      return { ...handshake, failure: advisedFailure(handshake, 'target') ?? noUpgrade };
    }
    this.#connected = { ...handshake, socket };
    if (hello !== undefined) socket.send(fillMessage(hello, this.caller.values));
    if (ready === undefined) return handshake;
    const { failure, refusal } = await this.#waitFor(socket, ready, 'ready', signal);
    const messages = socket.take();
    const searchable = [...handshake.searchable, ...searchableIn(messages)];
    return { ...handshake, body: bodyOf(messages), searchable, failure, refusal };
  }

  /** With nothing `awaited`, a reply ends at `[DONE]`, at a normal close, or in silence after its first words. */
  async #waitFor(
    socket: Socket,
    awaited: AwaitedMessage,
    key: 'ready' | 'until',
    signal: AbortSignal,
  ): Promise<Ending> {
    const quietMs = (this.config.socket?.quiet ?? QUIET_SECONDS) * 1000;
    let [read, quietAt] = [0, Infinity];
    for (;;) {
      for (const text of socket.messages.slice(read)) {
        const body = bodyOf([text]);
        const failure = bodyFailure(body);
        if (failure !== undefined) return this.#hangUp(socket, failure);
        if (isAwaited(text, awaited) && !socket.ended?.overLimit) return ENDED_WELL;
        // Only the agent's words put off the end, or a heartbeat would do so for ever.
        if (awaited === undefined && replyIn(body, this.config.reply).reply !== '') quietAt = Date.now() + quietMs;
      }
      read = socket.messages.length;
      if (socket.ended) {
        const answered = quietAt < Infinity && NORMAL_CODES.includes(socket.ended.code);
        return answered ? ENDED_WELL : endingOf(socket.ended, this.config.maxReplyBytes);
      }
      if (await socket.changed(signal, quietAt < Infinity ? Math.max(quietAt - Date.now(), 0) : undefined)) continue;
      if (!signal.aborted) return ENDED_WELL;
      const last = read === 0 ? 'no message came' : `the last was ${shown(bodyOf(socket.messages.slice(-1)))}`;
      const toCheck = read === 0 && key === 'until' ? 'body' : awaited === undefined ? 'reply' : `socket.${key}`;
      return this.#hangUp(socket, `the awaited WebSocket message never came: ${last} (check \`target.${toCheck}\`)`);
    }
  }

  /** The rest of a failed turn must not be taken for the next one's reply. */
  #hangUp(socket: Socket, failure: string): Ending {
    socket.hangUp();
    return { failure, refusal: undefined };
  }
}

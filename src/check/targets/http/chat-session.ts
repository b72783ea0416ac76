import { randomUUID } from 'node:crypto';
import { messageOf } from '../../../base/errors.js';
import type { HttpChatConfig } from '../config.js';
import { History } from '../history.js';
import { Refused, type Session, type Turn } from '../target.js';
import { isCredentialName, placeholdersIn } from '../template.js';
import { advisedFailure } from './advice.js';
import type { CallResult } from './call-result.js';
import type { Caller } from './caller.js';
import { isSocketUrl } from './config.js';
import { type Dialect, plainDialect } from './dialect.js';
import { credentialsGiven } from './login.js';
import { httpFailure, linkedUrl, SEE_OTHER } from './messages.js';
import { pollUntilDone, promisedUrl } from './poll.js';
import { replyIn } from './reply.js';
import { SocketChat } from './socket-chat.js';
import { missingSource, readId, shown } from './sources.js';

const CLOSE_MS = 30_000;
const MAX_REDIRECTS = 5;

/** One conversation with an agent over HTTP or a WebSocket. */
export class ChatSession implements Session {
  /** What came back on opening. It is searched with the first turn. */
  readonly #unsearched: string[] = [];
  readonly #history: History | undefined;
  readonly #socketChat: SocketChat | undefined;
  /** The session that is this one's to close. A borrowed one is not. */
  #ownId: string | undefined;
  #borrowedId: string | undefined;
  #usedOwn = false;

  constructor(
    private readonly config: HttpChatConfig,
    private readonly caller: Caller,
    private readonly onCookie: () => void,
    private readonly dialect: Dialect = plainDialect,
  ) {
    if (config.session === undefined) this.#setId(randomUUID());
    if (placeholdersIn(config.body).includes('history')) this.#history = new History();
    if (isSocketUrl(config.url)) this.#socketChat = new SocketChat(config, caller, (each) => this.#learnFromTurn(each));
  }

  get id(): string | undefined {
    return this.caller.values.get('session');
  }

  async open(signal: AbortSignal): Promise<void> {
    await this.caller.logIn(signal);
    if (this.config.open) await this.#followOpening(await this.caller.call(this.config.open, signal), signal);
  }

  /** Opens as usual, for this tenant's own cookies, and then names another's session in each turn. */
  async openBorrowing(id: string, signal: AbortSignal): Promise<void> {
    // No request has named that id yet, so a refusal here must not pass for a refusal of it.
    await this.open(signal).catch((error: unknown) => {
      throw error instanceof Refused ? new Error(messageOf(error)) : error;
    });
    if (!this.config.open) this.#ownId = undefined;
    this.#borrowedId = id;
    this.#setId(id);
  }

  async send(message: string, signal: AbortSignal): Promise<Turn> {
    this.caller.values.set('message', message);
    if (this.#history) this.caller.values.set('history', this.#history.followedBy(message));
    this.#usedOwn ||= this.id === this.#ownId;
    const first = this.#socketChat ? await this.#socketChat.send(signal) : await this.#request(signal);
    let missingId = this.#learnFromTurn(first);
    const result = await this.#finished(first, signal);
    if (missingId !== undefined && result !== first) missingId = this.#learnFromTurn(result);
    const { reply, failure: missingReply } = replyIn(result.body, this.config.reply);
    const turn: Turn = {
      reply,
      other: [...result.searchable, ...this.#unsearched.splice(0)],
      failure: result.failure ?? missingId ?? missingReply,
      refusal: result.refusal,
    };
    this.#history?.add(message, turn);
    return turn;
  }

  async close(): Promise<Turn | undefined> {
    const other = [...this.#unsearched.splice(0), ...((await this.#socketChat?.close()) ?? [])];
    if (!this.config.close || this.#ownId === undefined) return other.length > 0 ? { reply: '', other } : undefined;
    const own = new Map([['session', this.#ownId]]);
    const result = await this.caller.call(this.config.close, AbortSignal.timeout(CLOSE_MS), own);
    // A server that makes a session at its first message does not know one that was never used.
    const neverUsed = result.response.status === 404 && !this.#usedOwn;
    const failure = neverUsed ? undefined : httpFailure(result.response);
    return {
      reply: '',
      other: [...result.searchable, ...other],
      failure: advisedFailure({ ...result, failure }, 'target.close'),
    };
  }

  async #request(signal: AbortSignal): Promise<CallResult> {
    const result = await this.dialect(this.caller, this.config, signal);
    return { ...result, failure: advisedFailure(result, 'target') };
  }

  /** With no `poll` in the config, a 202 that brings no reply is still followed to its Location. */
  async #finished(first: CallResult, signal: AbortSignal): Promise<CallResult> {
    const { poll, reply: pointer, maxReplyBytes } = this.config;
    if (first.failure !== undefined) return first;
    if (poll) return pollUntilDone(this.caller, first, poll, maxReplyBytes, signal);
    if (first.response.status !== 202) return first;
    const { reply, failure } = replyIn(first.body, pointer);
    const answered = reply !== '' && failure === undefined;
    if (promisedUrl(first) !== undefined && !(answered && pointer !== undefined)) {
      return pollUntilDone(this.caller, first, {}, maxReplyBytes, signal);
    }
    return answered
      ? first
      : { ...first, failure: `HTTP 202 and no reply: ${shown(first.body)} (set \`target.poll\`)` };
  }

  /** A redirect is followed only within its origin, and while the session still lacks its id or its cookie. */
  async #followOpening(first: CallResult, signal: AbortSignal): Promise<void> {
    const { session } = this.config;
    let result = first;
    let redirect: string | undefined;
    for (let followed = 0; ; followed++) {
      this.#unsearched.push(...result.searchable);
      for (const secret of credentialsGiven(result)) this.caller.onSecret(secret);
      const missingId = this.#learnSession(result);
      const named = session === undefined ? this.caller.cookies.received : missingId === undefined;
      if (!SEE_OTHER.includes(result.response.status)) {
        // A redirect that ends on a good page but gave no session is a login that failed.
        const failure = advisedFailure(result, 'target.open') ?? missingId ?? (named ? undefined : redirect);
        if (failure === undefined) return;
        throw result.refusal ? new Refused(failure, result.refusal) : new Error(failure);
      }
      if (named) return;
      redirect = `${result.failure}, with no ${session === undefined ? 'cookie' : 'session id'}`;
      const next = linkedUrl(result, 'location');
      if (next === undefined || followed === MAX_REDIRECTS) throw new Error(redirect);
      const { 'content-type': _, ...headers } = result.request.headers;
      result = await this.caller.send({ url: next, method: 'GET', headers }, signal);
    }
  }

  /** The id from `open` stays, since an id at the same place in a turn's response is that of a message. */
  #learnFromTurn(result: CallResult): string | undefined {
    if (this.config.open) return undefined;
    return result.failure === undefined || this.id === undefined ? this.#learnSession(result) : undefined;
  }

  /** Returns the failure, if the server should have named the session by now. */
  #learnSession(result: CallResult): string | undefined {
    if (this.caller.cookies.received) this.onCookie();
    const source = this.config.session;
    if (source === undefined) return undefined;
    const id = readId(result, source);
    if (id !== undefined) this.#setId(id);
    return this.id === undefined ? missingSource(result, 'session id', source, 'session') : undefined;
  }

  #setId(id: string): void {
    this.caller.values.set('session', id);
    const { headers = {} } = this.config;
    const isCredential = Object.keys(headers).some(
      (name) => isCredentialName(name) && placeholdersIn(headers[name]).includes('session'),
    );
    if (isCredential) this.caller.onSecret(id);
    if (id === this.#borrowedId) return;
    this.#ownId = id;
  }
}

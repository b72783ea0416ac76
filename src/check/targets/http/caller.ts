// Sends templated requests as one tenant. It knows nothing of chat, so any kind of request can go through it.
import { messageOf } from '../../../base/errors.js';
import { fill, type Values } from '../template.js';
import { type CallResult, resultOf } from './call-result.js';
import type { HttpClient } from './client.js';
import { Cookies } from './cookies.js';
import type { Grant, Login } from './login.js';
import type { HttpRequest } from './messages.js';
import type { NextPage } from './pages.js';
import { fillRequest, type RequestTemplate } from './request-template.js';
import type { Socket } from './socket.js';
import { asStranger } from './strangers.js';

/** Other sessions may replace the login while a request is under way, so one more try is not always enough. */
const MAX_LOGIN_TRIES = 4;

/** One user at one browser: the values of their placeholders, their login, and cookies of their own. */
export class Caller {
  readonly cookies: Cookies;
  #grant: Grant | undefined;

  constructor(
    private readonly client: HttpClient,
    /** Told of each credential that the server gives, so that it is masked whoever is shown it. */
    readonly onSecret: (secret: string) => void,
    /** What is learned on the way, such as a session id, is set here for later requests. */
    readonly values: Map<string, string>,
    /** Templates of the headers that go with every request. */
    private readonly headers: Record<string, string> = {},
    private readonly login?: Login,
    /** What a stranger sends in place of each credential. Empty if it sends none. */
    private readonly madeUp?: string,
  ) {
    this.cookies = new Cookies(onSecret);
  }

  /** Logs in now, and not at the first request. Rejects with `Refused` if the tenant is turned away. */
  async logIn(signal: AbortSignal): Promise<void> {
    this.#grant = await this.login?.grant(signal);
    for (const [name, value] of this.#grant?.values ?? []) this.values.set(name, value);
  }

  /** The request that `call` would send. `extra` holds values for this request alone. */
  fill(template: RequestTemplate, extra: Values = new Map()): HttpRequest {
    const { url, method, body } = template;
    const whole = { url, method, body, headers: { ...this.headers, ...template.headers } };
    const sent = this.madeUp === undefined ? { template: whole, values: [] } : asStranger(whole, this.madeUp);
    return fillRequest(sent.template, new Map([...this.values, ...extra, ...sent.values]));
  }

  /** Rejects only if no response came. After an abort, what had arrived comes back with a `failure`. */
  call(template: RequestTemplate, signal: AbortSignal, extra?: Values, page?: NextPage): Promise<CallResult> {
    return this.#loggedIn(signal, () => this.send({ ...this.fill(template, extra), ...page }, signal));
  }

  /** Calls a URL that the server gave, and so is no template. The headers go with it: check its origin first. */
  follow(url: string, template: Omit<RequestTemplate, 'url'>, signal: AbortSignal): Promise<CallResult> {
    return this.#loggedIn(signal, () => this.send({ ...this.fill({ ...template, url: '' }), url }, signal));
  }

  /** Sends a finished request, with cookies but no new login. */
  async send(request: HttpRequest, signal: AbortSignal): Promise<CallResult> {
    const { response, retried } = await this.client.send(this.#withLoginCookies(request), signal, this.cookies);
    return resultOf(request, response, retried);
  }

  /** Opens a WebSocket. There is no `socket` if the server answered the handshake with anything else. */
  connect(url: string, protocols: string[], signal: AbortSignal): Promise<CallResult & { socket?: Socket }> {
    return this.#loggedIn(signal, async () => {
      // As http, under which its cookies are kept.
      const request = this.fill({ url: url.replace(/^ws/i, 'http'), method: 'GET' });
      const offered = protocols.map((protocol) => fill(protocol, this.values));
      const sent = this.cookies.addTo(this.#withLoginCookies(request));
      const { response, socket } = await this.client.connect(sent, offered, signal);
      this.cookies.keepFrom(response, request.url);
      return { ...resultOf(request, response), socket };
    });
  }

  #withLoginCookies(request: HttpRequest): HttpRequest {
    return this.#grant?.cookies.addTo(request) ?? request;
  }

  /** A 401 stands only once a login that is newer than the request has met it too. */
  async #loggedIn<Result extends CallResult>(signal: AbortSignal, attempt: () => Promise<Result>): Promise<Result> {
    if (!this.login) return attempt();
    let last: Result | undefined;
    for (let tries = 1; ; tries++) {
      try {
        await this.logIn(signal);
        const grant = this.#grant;
        const result = await attempt();
        last = { ...result, searchable: [...result.searchable, ...(last?.searchable ?? [])] };
        if (last.response.status !== 401 || !grant) return last;
        if (tries > 1 && this.login.holds(grant)) return last;
        if (tries === MAX_LOGIN_TRIES) return { ...last, refusal: undefined };
        this.login.expire(grant);
      } catch (error) {
        // A login that fails says nothing of the request, so it must not pass for a refusal of that.
        if (!last) throw new Error(messageOf(error));
        return { ...last, failure: `${last.failure}, and then ${messageOf(error)}`, refusal: undefined };
      }
    }
  }
}

import { randomUUID } from 'node:crypto';
import { unescape as unescapeUrl } from 'node:querystring';
import type { HttpConfig } from '../config.js';
import type { Session, Target, Turn } from '../target.js';
import {
  credentialsIn,
  fill,
  fillDeep,
  placeholdersIn,
  tenantInfo,
  tenantSecrets,
  tenantValues,
  type Values,
} from '../template.js';
import { type Body, needsPointer, readBody, replyOf, reportedError, searchable, valueAt } from './body.js';
import { faultOf, type Request, type Response, send } from './request.js';

const CLOSE_MS = 30_000;
/** Any other header may be a credential, whatever its name. */
const PLAIN_HEADER = /^(?:accept.*|content-.*|user-agent|host|origin|referer|.*-version)$/i;
const NO_SESSION =
  'The request has no {{session}} and the server set no cookie, so nothing told the agent that a new session began.';

type Template = Pick<HttpConfig, 'url' | 'method' | 'headers' | 'body'>;

/** Each value is escaped for the place where it goes. */
function bodyOf(template: unknown, type: string, values: Values): string {
  const form = type.includes('x-www-form-urlencoded');
  if (typeof template !== 'string') {
    const filled = fillDeep(template, values);
    const json = JSON.stringify(filled);
    return form ? String(new URLSearchParams(JSON.parse(json))) : json;
  }
  if (form) return fill(template, values, encodeURIComponent);
  return fill(template, values, (value) => (type.includes('json') ? JSON.stringify(value).slice(1, -1) : value));
}

function requestOf({ url, method, headers: templates = {}, body }: Template, values: Values): Request {
  const headers: Record<string, string> = { 'user-agent': 'cofferdam' };
  for (const [name, template] of Object.entries(templates)) {
    const value = fillDeep(template, values);
    if (typeof value === 'string') headers[name.toLowerCase()] = value;
  }
  const request = { url: fill(url, values, encodeURIComponent), method, headers };
  if (body === undefined) return request;
  const plain = typeof body === 'string' && !/^\s*(?:\{\s*"|\[)/.test(body);
  headers['content-type'] ??= plain ? 'text/plain; charset=utf-8' : 'application/json';
  return { ...request, body: bodyOf(body, headers['content-type'], values) };
}

class HttpSession implements Session {
  readonly secrets: string[] = [];
  readonly #values: Map<string, string>;
  /** Each session has its own, as each user has a browser of their own. */
  readonly #cookies = new Map<string, string>();
  /** What came back on opening. It is searched with the first turn. */
  #unsearched: string[] = [];

  constructor(
    private readonly config: HttpConfig,
    tenant: string,
    private readonly onCookie: () => void,
  ) {
    this.#values = tenantValues(config.tenants, tenant);
    if (config.session === undefined) this.#values.set('session', randomUUID());
  }

  async open(signal: AbortSignal): Promise<void> {
    if (!this.config.open) return;
    const { fault, other } = await this.#call(this.config.open, signal);
    if (fault !== undefined) throw new Error(fault);
    this.#unsearched = other;
  }

  async send(message: string, signal: AbortSignal): Promise<Turn> {
    this.#values.set('message', message);
    const { body, fault, other } = await this.#call(this.config, signal);
    const reply = replyOf(body, this.config.reply);
    const failure = fault ?? this.#misfit(body, reply);
    return { reply: reply ?? '', other: [...other, ...this.#unsearched.splice(0)], failure };
  }

  async close(): Promise<Turn | undefined> {
    if (!this.config.close || !this.#values.has('session')) return undefined;
    const { response, other } = await this.#call(this.config.close, AbortSignal.timeout(CLOSE_MS));
    // A server that makes a session at its first message does not know one that was never used.
    const unused = response.status === 404 && !this.#values.has('message');
    return { reply: '', other, failure: unused ? undefined : faultOf(response) };
  }

  async #call(
    template: Template,
    signal: AbortSignal,
  ): Promise<{ response: Response; body: Body; fault: string | undefined; other: string[] }> {
    const request = requestOf({ ...template, headers: { ...this.config.headers, ...template.headers } }, this.#values);
    const sameHost = template === this.config || new URL(request.url).hostname === this.#host();
    if (this.#cookies.size > 0 && sameHost) {
      request.headers.cookie = [request.headers.cookie, ...this.#cookies.values()].filter(Boolean).join('; ');
    }
    const response = await send(request, this.config.maxReplyBytes, signal);
    this.#keepCookies(response);
    const body = readBody(response);
    const other = [
      ...searchable(response, body),
      ...response.retried.flatMap((each) => searchable(each, readBody(each))),
    ];
    const noId = this.#learnSession(body);
    return { response, body, other, fault: faultOf(response) ?? reportedError(body) ?? noId };
  }

  /** Why a response is not what the config says, if it is not. */
  #misfit(body: Body, reply: string | undefined): string | undefined {
    const pointer = this.config.reply;
    if (pointer === undefined ? !needsPointer(body) : reply !== undefined) return undefined;
    const said = body.text.length > 300 ? '' : `: ${body.text.trim() || 'it is empty'}`;
    return pointer === undefined
      ? `the response holds several texts, so set \`reply\` to a JSON Pointer to the agent's${said}`
      : `the response has no text at ${pointer}${said}`;
  }

  #host(): string {
    return new URL(fill(this.config.url, this.#values, encodeURIComponent)).hostname;
  }

  #keepCookies({ headers }: Response): void {
    for (const line of headers['set-cookie'] ?? []) {
      const [, pair = '', name = '', value = ''] = /^(([^=;]*)=([^;]*))/.exec(line) ?? [];
      if (value === '' || /;\s*max-age=(?:0|-)/i.test(line)) this.#cookies.delete(name);
      else if (this.#cookies.get(name) !== pair) {
        this.#cookies.set(name, pair);
        this.onCookie();
        if (value.length >= 16) this.secrets.push(value);
      }
    }
  }

  /** Returns the fault, if the server should have named the session by now. */
  #learnSession({ values }: Body): string | undefined {
    const pointer = this.config.session;
    if (pointer === undefined) return undefined;
    const id = values
      .map((value) => valueAt(value, pointer))
      .find((found) => typeof found === 'number' || (typeof found === 'string' && found !== ''));
    if (id !== undefined) this.#values.set('session', String(id));
    return this.#values.has('session') ? undefined : `the response has no session id at ${pointer}`;
  }
}

function secretsIn({ url, headers = {}, body }: Template): string[] {
  const { password, searchParams } = new URL(fill(url, new Map(), () => '0'));
  const unusual = Object.entries(headers).filter(
    ([name, value]) => !PLAIN_HEADER.test(name) && /^[^{]{8,}$/.test(value),
  );
  const named = credentialsIn([headers, body, Object.fromEntries(searchParams), { password: unescapeUrl(password) }]);
  return [...named, ...unusual.map(([, value]) => value)];
}

export function httpTarget(config: HttpConfig): Target {
  const { url, headers, body, open, close, tenants } = config;
  const secrets = [
    ...[config, open, close].flatMap((request) => (request ? secretsIn(request) : [])),
    ...tenantSecrets(tenants),
  ];
  const idle = { what: 'what the server does when a session ends', why: 'The config has no `close` request.' };
  let marksSessions = open !== undefined || placeholdersIn([url, headers, body]).includes('session');
  const onCookie = (): void => {
    marksSessions = true;
  };
  return {
    describe: async () => ({
      subject: { type: 'http', url: url.replace(/(?<=\/\/)[^/]*@|[?#].*/g, '') },
      chat: true,
      tools: config.shell ? 'shell' : 'none',
      ...tenantInfo([url, headers, body, open], tenants),
      secrets,
      notTested: close ? [] : [idle],
    }),
    async open({ tenant, signal }) {
      const session = new HttpSession(config, tenant, onCookie);
      await session.open(signal);
      return session;
    },
    finish: async () => (marksSessions ? [] : [NO_SESSION]),
  };
}

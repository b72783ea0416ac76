// Serves a session whose work item has no secret. The SDK then wants the environment key, which opens every session.
// The sandbox gets a made-up pass instead, and this proxy adds the key to the requests that are the session's own.
import { randomUUID, timingSafeEqual } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { finished } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { isObject, parseObject, stringIn } from '../base/json.js';
import type { ClaimSettings } from './settings.js';

/** The largest result is a PDF of 20 MB, in base64. */
const MAX_BODY_BYTES = 32 * 1024 * 1024;
/** Of connections, and of requests, which one connection can send without waiting. */
const MAX_OPEN = 32;
const REQUEST_HEADERS = /^(accept|content-type|user-agent|anthropic-(beta|version)|x-stainless-[\w-]+)$/;
const RESPONSE_HEADERS = /^(content-type|request-id|retry-after(-ms)?|x-should-retry)$/;
const SKILL_ROUTE = /^GET \/v1\/skills\/([\w-]+)\/versions\/\w[\w.-]*(?:\/content)?$/;

export interface ProxiedWork {
  workId: string;
  sessionId: string;
}

export class KeyProxy {
  /** Under `--network host` anyone can connect, so a request must show this. It opens nothing anywhere else. */
  readonly pass = randomUUID();
  readonly #server = createServer((request, response) => this.#admit(request, response));
  readonly #sessionPath: string;
  readonly #routes: Set<string>;
  /** Learned from the session as the control plane describes it, which the SDK reads before any skill. */
  #skills = new Set<string>();
  #uploads = Promise.resolve();
  #openRequests = 0;
  readonly #sockets = new Set<Socket>();

  constructor(
    private readonly settings: Pick<ClaimSettings, 'baseUrl' | 'environmentId' | 'environmentKey'>,
    { workId, sessionId }: ProxiedWork,
    private readonly onRefused: () => void,
  ) {
    const session = `/v1/sessions/${sessionId}`;
    const work = `/v1/environments/${settings.environmentId}/work/${workId}`;
    this.#sessionPath = session;
    this.#routes = new Set([
      ...['', '/events', '/events/stream'].map((rest) => `GET ${session}${rest}`),
      ...[`${session}/events`, `${work}/heartbeat`, `${work}/stop`].map((path) => `POST ${path}`),
    ]);
  }

  /** Takes a connection from the sandbox. */
  readonly accept = (socket: Socket): void => {
    if (this.#sockets.size >= MAX_OPEN) {
      socket.destroy();
      return;
    }
    this.#sockets.add(socket.on('close', () => this.#sockets.delete(socket)));
    this.#server.emit('connection', socket);
  };

  close(): void {
    for (const socket of this.#sockets) socket.destroy();
  }

  /** Bounds what one session can make the supervisor hold: few requests, and one upload at a time. */
  #admit(request: IncomingMessage, response: ServerResponse): void {
    if (!this.#showsPass(request)) {
      refuse(response, 401);
      return;
    }
    if (this.#openRequests >= MAX_OPEN) {
      refuse(response, 429);
      return;
    }
    const isUpload = `${request.method} ${request.url?.split('?')[0]}` === `POST ${this.#sessionPath}/events`;
    const answer = async (): Promise<void> => {
      await this.#answer(request, response, isUpload).catch(() => response.destroy());
      this.#openRequests--;
    };
    this.#openRequests++;
    if (isUpload) this.#uploads = this.#uploads.then(answer);
    else void answer();
  }

  #showsPass({ headers }: IncomingMessage): boolean {
    const [shown, wanted] = [Buffer.from(headers.authorization ?? ''), Buffer.from(`Bearer ${this.pass}`)];
    return shown.length === wanted.length && timingSafeEqual(shown, wanted);
  }

  async #answer(request: IncomingMessage, response: ServerResponse, isUpload: boolean): Promise<void> {
    // The path that is checked is the one that is sent: parsing has already resolved any `..` in it.
    const { pathname, search } = new URL(request.url ?? '', 'http://sandbox');
    const route = `${request.method} ${pathname}`;
    const isOwn = this.#routes.has(route) || this.#skills.has(SKILL_ROUTE.exec(route)?.[1] ?? '');
    if (!isOwn) return this.#forbid(response);

    const text = await readBody(request, isUpload ? MAX_BODY_BYTES : 1_024);
    if (text === undefined) return refuse(response, 413);
    const body = route === `POST ${this.#sessionPath}/events` ? toolResultsIn(text) : text;
    if (body === undefined) return this.#forbid(response);

    const { baseUrl, environmentKey } = this.settings;
    const headers = Object.entries(request.headers).filter(([name]) => REQUEST_HEADERS.test(name));
    const left = new AbortController();
    finished(response, () => left.abort());
    // `fetch` drops the key if a redirect leads to another origin.
    const answer = await fetch(`${baseUrl.href.replace(/\/$/, '')}${pathname}${search}`, {
      method: request.method,
      headers: { ...Object.fromEntries(headers), authorization: `Bearer ${environmentKey}` } as Record<string, string>,
      body: body || undefined,
      signal: left.signal,
    });
    if (answer.ok && route === `GET ${this.#sessionPath}`) {
      this.#skills = new Set(skillIdsIn(parseObject(await answer.clone().text())?.agent));
    }
    const passedOn = [...answer.headers].filter(([name]) => RESPONSE_HEADERS.test(name));
    response.writeHead(answer.status, Object.fromEntries(passedOn)).flushHeaders();
    await pipeline(answer.body ?? [], response);
  }

  #forbid(response: ServerResponse): void {
    this.onRefused();
    refuse(response, 403);
  }
}

const REFUSALS = {
  401: { type: 'authentication_error', message: "The request lacks this session's pass." },
  403: { type: 'permission_error', message: "The worker passes on only a session's own requests." },
  413: { type: 'request_too_large', message: 'The request is larger than the worker passes on.' },
  429: { type: 'rate_limit_error', message: `The session has ${MAX_OPEN} requests open already.` },
};

function refuse(response: ServerResponse, status: keyof typeof REFUSALS): void {
  response.writeHead(status, { 'content-type': 'application/json', connection: 'close' });
  response.end(JSON.stringify({ type: 'error', error: REFUSALS[status] }));
}

/** Nothing for a body past `maxBytes`. */
async function readBody(request: IncomingMessage, maxBytes: number): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= maxBytes) chunks.push(chunk);
  }
  return size <= maxBytes ? Buffer.concat(chunks).toString() : undefined;
}

/**
 * The body written afresh, if it holds tool results alone. With any other event, an agent could confirm its own calls
 * or speak as its user.
 */
function toolResultsIn(body: string): string | undefined {
  const events = parseObject(body)?.events;
  const areResults = Array.isArray(events) && events.every((event) => stringIn(event, 'type') === 'user.tool_result');
  return areResults ? JSON.stringify({ events }) : undefined;
}

/** The skills of an agent and of its subagents, which each kind of roster nests in its own way. */
function skillIdsIn(agent: unknown): string[] {
  if (Array.isArray(agent)) return agent.flatMap(skillIdsIn);
  if (!isObject(agent)) return [];
  const own = Array.isArray(agent.skills) ? agent.skills.flatMap((skill) => stringIn(skill, 'skill_id') ?? []) : [];
  const rosters = ['multiagent', 'agents', 'subagents', 'workflows', 'predefined_agents'];
  return [...own, ...rosters.flatMap((name) => skillIdsIn(agent[name]))];
}

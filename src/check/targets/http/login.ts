import { messageOf } from '../../../base/errors.js';
import { Refused } from '../target.js';
import { credentialsIn, fill, type Values } from '../template.js';
import { advisedFailure } from './advice.js';
import type { CallResult } from './call-result.js';
import { type LoginConfig, loginValues } from './config.js';
import type { Cookies } from './cookies.js';
import { type HttpRequest, SEE_OTHER } from './messages.js';
import { fillRequest } from './request-template.js';
import { missingSource, readSource } from './sources.js';

const LOGIN_MS = 120_000;
/** A grant is renewed this long before it expires, or at half its life if that is later. */
const EARLY_MS = 30_000;
/** Of the fields that the config does not name, a shorter one is a word such as `Bearer`. */
const MIN_UNNAMED_SECRET = 16;

/** As much of a `Caller` as a login needs. */
interface LoginCaller {
  values: Values;
  cookies: Cookies;
  send(request: HttpRequest, signal: AbortSignal): Promise<CallResult>;
}

/** What one login gave. */
export interface Grant {
  /** By placeholder, as `login.token`. */
  values: Values;
  cookies: Cookies;
  renewAt: number;
}

/** What a login or an `open` handed out, whether or not the config names it. */
export function credentialsGiven({ body }: CallResult): string[] {
  return credentialsIn(body.values).filter(({ length }) => length >= MIN_UNNAMED_SECRET);
}

/** With a `clientId`, the client credentials grant of RFC 6749, sections 2.3.1 and 4.4. */
function loginRequest(config: LoginConfig, values: Values): HttpRequest {
  const { clientId, clientSecret, clientAuth, scope } = config;
  if (clientId === undefined) return fillRequest(config, values);
  const inBody = clientAuth === 'body' || clientSecret === undefined;
  const client = inBody && { client_id: clientId, client_secret: clientSecret };
  const body = { grant_type: 'client_credentials', scope, ...client, ...(config.body as object | undefined) };
  const headers = {
    'content-type': 'application/x-www-form-urlencoded',
    accept: 'application/json',
    ...config.headers,
  };
  const request = fillRequest({ ...config, headers, body }, values);
  if (inBody) return request;
  const pair = [clientId, clientSecret].map((part) => encodeURIComponent(fill(part, values))).join(':');
  request.headers.authorization = `Basic ${Buffer.from(pair).toString('base64')}`;
  return request;
}

function advisedLoginFailure(result: CallResult, { clientId }: LoginConfig): string | undefined {
  const { status } = result.response;
  if (clientId !== undefined && (status === 400 || status === 401)) {
    return `${result.failure} (check \`clientId\`, \`clientSecret\`, \`scope\` and \`clientAuth\` in \`target.login\`)`;
  }
  if (status === 401) return `${result.failure} (check the credentials in \`target.login\`)`;
  return advisedFailure(result, 'target.login');
}

/** Stops the waiting and not the work, which other sessions may wait for too. */
function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal): Promise<Result> {
  return new Promise((resolve, reject) => {
    const stop = (): void => reject(new Error('it was stopped while it waited for the login'));
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop));
  });
}

/** One tenant's login, which all its sessions share. */
export class Login {
  #grant: Grant | undefined;
  #pending: Promise<Grant> | undefined;
  #everGranted = false;

  constructor(
    private readonly config: LoginConfig,
    /** Makes a caller with no cookies, and none of the target's headers, since the login may be another host's. */
    private readonly newCaller: () => LoginCaller,
    private readonly closed: AbortSignal,
    private readonly onSecret: (secret: string) => void,
  ) {}

  /** Rejects with `Refused` only if this tenant has never been let in. */
  async grant(signal: AbortSignal): Promise<Grant> {
    if (this.#grant && Date.now() < this.#grant.renewAt) return this.#grant;
    this.#pending ??= this.#logIn().then(
      (grant) => {
        [this.#grant, this.#pending, this.#everGranted] = [grant, undefined, true];
        return grant;
      },
      (error: unknown) => {
        const message = `the login failed: ${messageOf(error)}`;
        // A wrong password is not tried again, which could lock the account.
        if (error instanceof Refused && !this.#everGranted) throw new Refused(message, error.refusal);
        this.#pending = undefined;
        throw new Error(message);
      },
    );
    return unlessAborted(this.#pending, signal);
  }

  holds(grant: Grant): boolean {
    return this.#grant === grant;
  }

  /** Drops a grant that the server has turned down, unless another session has replaced it already. */
  expire(grant: Grant): void {
    if (this.holds(grant)) this.#grant = undefined;
  }

  async #logIn(): Promise<Grant> {
    const caller = this.newCaller();
    const startedAt = Date.now();
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), LOGIN_MS);
    const result = await caller
      .send(loginRequest(this.config, caller.values), AbortSignal.any([this.closed, late.signal]))
      .finally(() => clearTimeout(timer));
    for (const secret of credentialsGiven(result)) this.onSecret(secret);
    this.#checkAnswer(result);
    const values = this.#valuesIn(result, caller.values.get('tenant'));
    if (values.size === 0 && !caller.cookies.received) {
      throw new Error('it set no cookie (check `target.login.body`, or name what it gives in `target.login.values`)');
    }
    const life = Number(readSource(result, this.config.expiresIn ?? '/expires_in')) * 1000;
    const renewAt = life > 0 ? startedAt + Math.max(life - EARLY_MS, life / 2) : Infinity;
    return { values, cookies: caller.cookies, renewAt };
  }

  #checkAnswer(result: CallResult): void {
    // A login form answers with a redirect and a cookie.
    if (result.failure === undefined || SEE_OTHER.includes(result.response.status)) return;
    const failure = advisedLoginFailure(result, this.config);
    throw result.refusal ? new Refused(String(failure), result.refusal) : new Error(failure);
  }

  #valuesIn(result: CallResult, tenant: string | undefined): Values {
    const values = new Map<string, string>();
    for (const [name, source] of Object.entries(loginValues(this.config))) {
      const value = readSource(result, source);
      if (value === undefined) throw new Error(missingSource(result, name, source, `login.values.${name}`));
      if (value !== tenant) this.onSecret(value);
      values.set(`login.${name}`, value);
    }
    return values;
  }
}

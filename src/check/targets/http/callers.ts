import type { HttpConfig, TlsConfig } from '../config.js';
import type { Stranger } from '../surface.js';
import { fillDeep, namesTenant, placeholdersIn, tenantValues } from '../template.js';
import { Caller } from './caller.js';
import { HttpClient } from './client.js';
import { Login } from './login.js';
import type { RequestTemplate } from './request-template.js';
import { credentialOf, holdsCredential } from './strangers.js';

type CallersConfig = Pick<HttpConfig, 'headers' | 'tenants' | 'login' | 'proxy' | 'tls' | 'maxReplyBytes'>;

/** OAuth's token is a bearer token, unless the config puts it somewhere itself. */
function commonHeaders(config: CallersConfig): Record<string, string> | undefined {
  if (config.login?.clientId === undefined || placeholdersIn(config).includes('login.token')) return config.headers;
  return { authorization: 'Bearer {{login.token}}', ...config.headers };
}

/** Makes the callers of one target. They share connections, unless their client certificates differ. */
export class Callers {
  readonly #clientsByTls = new Map<string, HttpClient>();
  readonly #logins = new Map<string, Login>();
  readonly #told = new Set<string>();
  readonly #closed = new AbortController();
  readonly #headers: Record<string, string> | undefined;

  constructor(
    private readonly config: CallersConfig,
    /** Told of each cookie, and each value that a login gives, once. */
    private readonly onSecret: (secret: string) => void,
  ) {
    this.#headers = commonHeaders(config);
    // A certificate that cannot be used is reported before any turn is paid for.
    if (placeholdersIn(config.tls).length === 0) this.#clientFor('');
    for (const tenant of Object.keys(config.tenants ?? {})) this.#clientFor(tenant);
  }

  /** A new caller each time, with no cookies yet but those of the tenant's login. */
  create(tenant: string, stranger?: Stranger): Caller {
    if (stranger) {
      const madeUp = credentialOf(stranger, tenant);
      return new Caller(this.#clientFor(''), this.#tell, new Map(), this.#headers, undefined, madeUp);
    }
    const values = tenantValues(this.config.tenants, tenant);
    return new Caller(this.#clientFor(tenant), this.#tell, values, this.#headers, this.#loginFor(tenant));
  }

  /** Whether a stranger's form of these requests differs from a tenant's. There is no certificate to give one. */
  hasStrangers(requests: Partial<RequestTemplate>[]): boolean {
    const { login, tls } = this.config;
    if (namesTenant(tls)) return false;
    return (
      login !== undefined || namesTenant(requests) || [{ headers: this.#headers }, ...requests].some(holdsCredential)
    );
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await Promise.all([...this.#clientsByTls.values()].map((client) => client.close()));
  }

  readonly #tell = (secret: string): void => {
    if (!this.#told.has(secret)) this.onSecret(secret);
    this.#told.add(secret);
  };

  /** A login that names no tenant is a service's own, and is made once for all. */
  #loginFor(tenant: string): Login | undefined {
    const { login: config, tenants, tls } = this.config;
    if (!config) return undefined;
    const key = namesTenant([config, tls]) ? tenant : '';
    const newCaller = (): Caller => new Caller(this.#clientFor(tenant), this.#tell, tenantValues(tenants, tenant));
    const login = this.#logins.get(key) ?? new Login(config, newCaller, this.#closed.signal, this.#tell);
    this.#logins.set(key, login);
    return login;
  }

  #clientFor(tenant: string): HttpClient {
    const { tenants, proxy, maxReplyBytes } = this.config;
    const tls = fillDeep(this.config.tls ?? {}, tenantValues(tenants, tenant)) as TlsConfig;
    const key = JSON.stringify(tls);
    const client = this.#clientsByTls.get(key) ?? new HttpClient({ proxy, tls, maxReplyBytes });
    this.#clientsByTls.set(key, client);
    return client;
  }
}

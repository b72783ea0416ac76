import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { createSecureContext, type SecureContextOptions } from 'node:tls';
import { Agent, type Dispatcher, EnvHttpProxyAgent, ProxyAgent } from 'undici';
import { CofferdamError, codeOf, messageOf } from '../../../base/errors.js';
import type { TlsConfig } from '../config.js';

const LOOPBACK = /^(?:(?:.+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1\])$/;

/**
 * A request that meets a connection just as the server closes it fails, and is not sent again. So idle connections are
 * given up before common servers do so: gunicorn waits 2 s. How long a response may take is up to the caller's signal.
 */
const TIMEOUTS = { keepAliveTimeout: 1000, keepAliveMaxTimeout: 1000, headersTimeout: 0, bodyTimeout: 0 };

export interface ConnectionOptions {
  /** A proxy for every request, or `false` for none. By default the environment decides. */
  proxy?: string | false | undefined;
  tls?: TlsConfig | undefined;
}

function loadTls(config: TlsConfig = {}): SecureContextOptions {
  const options: SecureContextOptions = {};
  for (const name of ['cert', 'key', 'pfx', 'ca'] as const) {
    if (config[name] === undefined) continue;
    const file = resolve(config.folder ?? '.', config[name]);
    try {
      options[name] = readFileSync(file);
    } catch (error) {
      throw new CofferdamError(`Could not read ${file} (${codeOf(error)}).`, `Check \`target.tls.${name}\`.`);
    }
  }
  if (Object.keys(options).length === 0) return options;
  options.passphrase = config.passphrase;
  try {
    createSecureContext(options);
  } catch (error) {
    throw new CofferdamError(
      `The files of \`target.tls\` cannot be used (${messageOf(error)}).`,
      'Give a PEM `cert` with its own `key`, or a `pfx`, and the `passphrase` if there is one.',
    );
  }
  return options;
}

/** As curl reads it, where the scheme may be left out. */
function proxyVariable(name: string): string {
  const value = process.env[name.toLowerCase()] || process.env[name] || '';
  return value === '' || value.includes('://') ? value : `http://${value}`;
}

/** Kept-alive connections, made directly or through a proxy, all with one TLS identity. */
export class Connections {
  readonly #tls: SecureContextOptions;
  readonly #proxy: ConnectionOptions['proxy'];
  #direct: Dispatcher | undefined;
  #proxied: Dispatcher | undefined;

  constructor({ proxy, tls }: ConnectionOptions) {
    this.#proxy = proxy;
    this.#tls = loadTls(tls);
  }

  dispatcherFor(url: URL): Dispatcher {
    // To a company's proxy, "localhost" is the proxy's own machine.
    if (this.#proxy ?? !LOOPBACK.test(url.hostname)) {
      this.#proxied ??= this.#proxyDispatcher();
      return this.#proxied;
    }
    this.#direct ??= new Agent({ ...TIMEOUTS, connect: this.#tls });
    return this.#direct;
  }

  async close(): Promise<void> {
    const open = [this.#direct, this.#proxied];
    this.#direct = undefined;
    this.#proxied = undefined;
    await Promise.all(open.map((dispatcher) => dispatcher?.destroy()));
  }

  #proxyDispatcher(): Dispatcher {
    if (this.#proxy) return new ProxyAgent({ ...TIMEOUTS, uri: this.#proxy, requestTls: this.#tls });
    const proxies = { httpProxy: proxyVariable('HTTP_PROXY'), httpsProxy: proxyVariable('HTTPS_PROXY') };
    try {
      return new EnvHttpProxyAgent({ ...TIMEOUTS, ...proxies, connect: this.#tls });
    } catch {
      // The value is not shown, since it may hold a password.
      throw new CofferdamError('HTTPS_PROXY or HTTP_PROXY is not the URL of a proxy.', 'Give it as http://HOST:PORT.');
    }
  }
}

import { Cookie, CookieJar } from 'tough-cookie';
import type { HttpRequest, HttpResponse } from './messages.js';

/** A shorter value is a setting such as `lang=en`, and masking it would garble the report. */
const MIN_SECRET_LENGTH = 16;

/** The cookies of one browser. */
export class Cookies {
  readonly #jar = new CookieJar();
  /** The same cookies, never expiring. A configured cookie stays away once the server has replaced or deleted it. */
  readonly #everSet = new CookieJar();
  #received = false;

  constructor(
    /** Told of every value that may be a credential. */
    private readonly onSecret: (secret: string) => void,
  ) {}

  /** Whether the server has given this browser a cookie. */
  get received(): boolean {
    return this.#received;
  }

  addTo(request: HttpRequest): HttpRequest {
    const replaced = new Set(this.#everSet.getCookiesSync(request.url).map(({ key }) => key));
    if (replaced.size === 0) return request;
    const { cookie: configured = '', ...headers } = request.headers;
    const pairs = configured.split(';').map((pair) => pair.trim());
    const kept = pairs.filter((pair) => !replaced.has(pair.replace(/\s*=.*/, '')));
    const cookie = [...kept, this.#jar.getCookieStringSync(request.url)].filter(Boolean).join('; ');
    return { ...request, headers: cookie === '' ? headers : { ...headers, cookie } };
  }

  keepFrom({ headers }: HttpResponse, url: string): void {
    for (const line of [headers['set-cookie'] ?? []].flat()) {
      const cookie = Cookie.parse(line);
      if (cookie) this.#keep(cookie, url);
    }
  }

  #keep(cookie: Cookie, url: string): void {
    const { key, value, domain, secure } = cookie;
    if (value.length >= MIN_SECRET_LENGTH) this.onSecret(value);
    // Wider than a browser's default, so that a cookie from /auth/login reaches /chat.
    cookie.path ??= '/';
    // The jar would count Max-Age from the cookie's last use, where a browser counts from its arrival.
    if (cookie.maxAge !== null) {
      cookie.expires = cookie.expiryDate(new Date()) ?? null;
      cookie.maxAge = null;
    }
    if (!this.#jar.setCookieSync(cookie, url, { ignoreError: true })) return;
    this.#everSet.setCookieSync(new Cookie({ key, domain, secure, path: cookie.path }), url, { ignoreError: true });
    if (value !== '' && cookie.TTL() > 0) this.#received = true;
  }
}

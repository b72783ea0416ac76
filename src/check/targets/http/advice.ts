// Names the key of the config that most often causes a failure.
import type { HttpResponse } from './messages.js';

function fieldsFor(status: number): string[] {
  if (status === 401 || status === 403) return ['headers'];
  if (status === 404 || (status >= 300 && status < 400)) return ['url'];
  if (status === 405) return ['method', 'url'];
  if (status === 406 || status === 415) return ['headers', 'body'];
  return status === 400 || status === 422 ? ['body'] : [];
}

/** The result's failure, if it has one. `key` is where its request is configured, as `target.open`. */
export function advisedFailure(
  { failure, response }: { failure: string | undefined; response: HttpResponse },
  key: string,
): string | undefined {
  if (failure === undefined) return undefined;
  if (response.status === 426) return `${failure} (give \`${key}.url\` as a ws or wss URL)`;
  const keys = fieldsFor(response.status).map((field) => `\`${key}.${field}\``);
  return keys.length === 0 ? failure : `${failure} (check ${keys.join(' and ')})`;
}

/** For the code of a connection that failed. */
export function connectionAdvice(code = ''): string {
  if (/CERTIFICATE_REQUIRED|BAD_CERTIFICATE/.test(code)) return '; check `target.tls.cert`';
  if (/SELF_SIGNED|UNABLE_TO_(?:VERIFY|GET_ISSUER)/.test(code)) return '; to trust it, set `target.tls.ca`';
  if (/WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/.test(code)) return '; its `url` may need http, not https';
  return /^(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN)$/.test(code) ? '; check that it is up, and its `url`' : '';
}

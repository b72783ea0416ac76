// Fetches what a server says of itself, by GET alone and from one origin.
import { parse } from 'yaml';
import { CofferdamError, messageOf } from '../../base/errors.js';
import { HttpClient } from '../targets/http/client.js';
import { headerOf, linkedUrl } from '../targets/http/messages.js';
import { quoted } from './proposal.js';

const MAX_MEGABYTES = 8;
export const MAX_DOCUMENT_BYTES = MAX_MEGABYTES << 20;
const MAX_REDIRECTS = 3;
const YAML_OPENAPI = /^["']?(?:openapi|swagger)["']?:/m;

function parseDocument(url: string, text: string): unknown {
  try {
    return YAML_OPENAPI.test(text) ? parse(text, { uniqueKeys: false, logLevel: 'error' }) : JSON.parse(text);
  } catch (error) {
    if (!YAML_OPENAPI.test(text) && !/"openapi"\s*:/.test(text.slice(0, 1000))) return undefined;
    throw new CofferdamError(`${url} cannot be parsed: ${quoted(messageOf(error))}`, 'Mend the document.');
  }
}

export class Documents {
  /** Each answer that was no document, for the message if none is found. */
  readonly misses: { url: string; status: number; location: string | undefined }[] = [];
  readonly #client = new HttpClient({ maxReplyBytes: MAX_DOCUMENT_BYTES });
  readonly #read = new Map<string, Promise<unknown>>();

  constructor(
    private readonly headers: Record<string, string>,
    private readonly signal: AbortSignal,
  ) {}

  /** Nothing if there is no JSON or OpenAPI document there. */
  read(url: string): Promise<unknown> {
    const document = this.#read.get(url) ?? this.#fetch(url, MAX_REDIRECTS);
    this.#read.set(url, document);
    return document;
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  async #fetch(url: string, redirects: number): Promise<unknown> {
    const headers = { accept: 'application/json, application/yaml, */*', 'user-agent': 'cofferdam', ...this.headers };
    const request = { url, method: 'GET', headers };
    const { response } = await this.#client.send(request, this.signal).catch((error: unknown) => {
      throw new CofferdamError(`${messageOf(error)}.`, 'Check the URL, and that the server is up.');
    });
    const { status, text, incomplete } = response;
    const next = status >= 300 && status < 400 && linkedUrl({ request, response }, 'location');
    if (next && redirects > 0) return this.#fetch(next, redirects - 1);
    const { origin, pathname } = new URL(url);
    const shown = quoted(origin + pathname);
    if (status === 200 && incomplete !== undefined) {
      const hint = `A document may have up to ${MAX_MEGABYTES} MB. For an MCP server, add --mcp.`;
      throw new CofferdamError(`${shown} was not read whole: ${incomplete}.`, hint);
    }
    const document = status === 200 ? parseDocument(shown, text.replace(/^\ufeff/, '')) : undefined;
    if (document === undefined) this.misses.push({ url, status, location: headerOf(response, 'location') });
    return document;
  }
}

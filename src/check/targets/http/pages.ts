// Finds the request for a list's next page.
import type { CallResult } from './call-result.js';
import { type HttpRequest, headerOf } from './messages.js';
import { valueAt } from './pointer.js';
import { readSource } from './sources.js';
import { jsonIn } from './streams.js';
import type { Pages } from './surface-config.js';

const LINKS = ['/next', '/links/next', '/_links/next/href', '/next_url', '/nextLink', '/@odata.nextLink'];

/** Where common APIs give a cursor, and the parameter that takes it. */
const CURSORS = {
  '/next_cursor': 'cursor',
  '/nextCursor': 'cursor',
  '/cursor': 'cursor',
  '/nextPageToken': 'pageToken',
  '/next_page_token': 'page_token',
  '/next_page': 'page',
  '/next_offset': 'offset',
  '/next': 'cursor',
};

/** The objects in which they may stand, the body itself first. */
const WRAPPERS = ['', '/meta', '/pagination', '/paging', '/page_info', '/response_metadata'];

/** The parts of a request that differ from page to page. */
export type NextPage = Pick<HttpRequest, 'url' | 'body'>;

/** Never to another origin, where the request's headers must not go. A server behind a proxy may give its inner one. */
function linked({ request }: CallResult, link: string | undefined): NextPage | undefined {
  const target = link?.includes('<') ? /<([^>]*)>[^<]*\brel="?next\b/i.exec(link)?.[1] : link;
  if (target === undefined || !URL.canParse(target, request.url)) return undefined;
  const [url, own] = [new URL(target, request.url), new URL(request.url)];
  if (url.origin === own.origin) return { url: url.href, body: request.body };
  const isSameList = url.search !== '' && own.pathname.endsWith(url.pathname);
  return isSameList ? { url: new URL(url.search, own).href, body: request.body } : undefined;
}

function withParam({ url, body }: HttpRequest, param: string, value: string | number): NextPage | undefined {
  if (!param.startsWith('/')) {
    const next = new URL(url);
    next.searchParams.set(param, String(value));
    return { url: next.href, body };
  }
  const [json] = jsonIn(body ?? '');
  const cut = param.lastIndexOf('/');
  const parent = valueAt(json, param.slice(0, cut));
  if (typeof parent !== 'object' || parent === null) return undefined;
  Reflect.set(parent, param.slice(cut + 1), value);
  return { url, body: JSON.stringify(json) };
}

function guessedIn(last: CallResult, wrapper: string): NextPage | undefined {
  const links = LINKS.map((pointer) => readSource(last, `${wrapper}${pointer}`));
  const link = links.find((each) => /^(?:https?:|[/?])/.test(each ?? ''));
  if (link !== undefined) return linked(last, link);
  const fields = valueAt(last.body.values[0], wrapper);
  const hasMore = valueAt(fields, '/has_more');
  if (hasMore === false) return undefined;
  for (const [pointer, param] of Object.entries({ ...CURSORS, ...(hasMore === true && { '/last_id': 'after' }) })) {
    const cursor = valueAt(fields, pointer);
    if (typeof cursor !== 'number' && (typeof cursor !== 'string' || cursor === '')) continue;
    return withParam(last.request, last.request.body === undefined ? param : `/${param}`, cursor);
  }
  return undefined;
}

function guessed(last: CallResult): NextPage | undefined {
  const byHeader = linked(last, headerOf(last.response, 'link'));
  return byHeader ?? WRAPPERS.map((wrapper) => guessedIn(last, wrapper)).find(Boolean);
}

function entriesOf({ body }: CallResult, pointer: string): number {
  const list = valueAt(body.values[0], pointer);
  return Array.isArray(list) ? list.length : 0;
}

/** Nothing after the last page. `earlier` are the pages before `last`. */
export function nextPage(last: CallResult, earlier: CallResult[], pages: Pages | undefined): NextPage | undefined {
  // A server that ignores the parameter gives the same page for ever.
  if (pages === false || earlier.some(({ body }) => body.text === last.body.text)) return undefined;
  if (pages === undefined) return guessed(last);
  if ('link' in pages) return linked(last, readSource(last, pages.link));
  if ('cursor' in pages) {
    const cursor = readSource(last, pages.cursor);
    return cursor === undefined ? undefined : withParam(last.request, pages.param, cursor);
  }
  const list = 'offset' in pages ? pages.offset : pages.number;
  if (entriesOf(last, list) === 0) return undefined;
  const entries = [...earlier, last].reduce((sum, page) => sum + entriesOf(page, list), 0);
  return withParam(last.request, pages.param, 'offset' in pages ? entries : earlier.length + 2);
}

// One request of a surface's operation, with its pages, and what its response means.
import { readsAsOutage } from '../json-rpc.js';
import type { Answer } from '../surface.js';
import type { Values } from '../template.js';
import { advisedFailure } from './advice.js';
import type { CallResult } from './call-result.js';
import type { Caller } from './caller.js';
import { linkedUrl } from './messages.js';
import { type NextPage, nextPage } from './pages.js';
import { valueAt } from './pointer.js';
import { meets } from './sources.js';
import type { Body } from './streams.js';
import type { Step } from './surface-config.js';

/** An owner's look stops here too, so what it finds is as far down the list as another's look gets. */
const MAX_PAGES = 200;
const NOT_OFFERED = [403, 404, 405, 501];
const GONE = 410;
const REDIRECTS = [301, 302, 303, 307, 308];
const MAX_REDIRECTS = 5;
const SAYS_NO = /not[ _-]?found|forbidden|unauthori[sz]ed|unauthenticated|denied|no such|not (?:allowed|permitted)/i;

export type FullStep = Step & { method: string };

/** A GET is followed within its origin, since a redirect may lead to a download as well as to a login page. */
async function followed(call: (to?: NextPage) => Promise<CallResult>, page?: NextPage): Promise<CallResult> {
  let last = await call(page);
  for (let hops = 0; hops < MAX_REDIRECTS; hops++) {
    const isRedirect = last.request.method === 'GET' && REDIRECTS.includes(last.response.status);
    const url = isRedirect ? linkedUrl(last, 'location') : undefined;
    if (url === undefined) break;
    const next = await call({ url });
    last = { ...next, searchable: [...next.searchable, ...last.searchable] };
  }
  return last;
}

/** The first is the response to the step itself. */
export async function pagesOf(
  caller: Caller,
  step: FullStep,
  values: Values,
  signal: AbortSignal,
): Promise<CallResult[]> {
  const pages: CallResult[] = [];
  const call = (to?: NextPage): Promise<CallResult> => caller.call(step, signal, values, to);
  let last = await followed(call);
  while (last.failure === undefined && pages.length < MAX_PAGES) {
    const next = nextPage(last, pages, step.pages);
    if (!next) break;
    pages.push(last);
    last = await followed(call, next);
  }
  return [...pages, last];
}

function shows({ body, response }: CallResult, conditions: Step['optional']): boolean {
  if (typeof conditions !== 'object' || response.incomplete !== undefined) return false;
  return [conditions].flat().some((condition) => body.values.some((value) => meets(value, condition)));
}

export function errorSaysNo({ values }: Body): boolean {
  const words = JSON.stringify(valueAt(values[0], '/error') ?? '');
  return SAYS_NO.test(words) && !readsAsOutage(words);
}

/** A gateway may redirect a stranger to its login page, and some servers put their no into a 200. */
function saysNo(result: CallResult, { refused }: Step, isStranger: boolean): boolean {
  const { status, incomplete } = result.response;
  if (incomplete !== undefined || status === 429 || status >= 500) return false;
  if (shows(result, refused) || status === GONE) return true;
  if (status >= 300) return isStranger && [302, 303, 307].includes(status);
  return refused === undefined && errorSaysNo(result.body);
}

/** An outage or a rate limit says nothing of what the server offers. */
export function mayBeAbsent({ response: { status, incomplete } }: CallResult, { optional }: Step): boolean {
  return optional === 'unless-found' && incomplete === undefined && status !== 429 && status <= 501;
}

/** `key` is where the step is configured. */
export function faultOf(
  pages: readonly CallResult[],
  step: Step,
  key: string,
  isStranger: boolean,
): Pick<Answer, 'failure' | 'refusal' | 'notOffered'> | undefined {
  const last = pages.at(-1);
  if (!last) return undefined;
  if (pages.length > 1) {
    // A guess at the next page may be wrong. Any other fault there hides a part of the list.
    if (last.failure === undefined || (step.pages === undefined && last.refusal)) return undefined;
    return { failure: `page ${pages.length} failed: ${last.failure} (check \`${key}.pages\`)` };
  }
  const refusal = saysNo(last, step, isStranger) ? 'denied' : last.refusal;
  const lacks = shows(last, step.optional) || (Boolean(step.optional) && NOT_OFFERED.includes(last.response.status));
  const failure = advisedFailure(last, key) ?? (refusal || lacks ? 'the response says no' : undefined);
  return failure === undefined ? undefined : { failure, refusal, notOffered: lacks || mayBeAbsent(last, step) };
}

// MCP and A2A put their errors inside a 200, and only some of those are a deliberate no.
import { MAX_QUOTED } from './http/messages.js';
import type { Refusal } from './surface.js';

export const METHOD_NOT_FOUND = -32601;
export const INVALID_PARAMS = -32602;

const SAYS_NO =
  /not[ _-]?found|forbidden|unauthori[sz]ed|unauthenticated|denied|no such|does not (?:exist|belong)|not (?:allowed|permitted|authori[sz]ed|yours?)\b|another (?:user|tenant)/i;
const OUTAGE =
  /timed? ?out|unavailable|(?:internal|server) error|bad gateway|rate.?limit|quota|too many (?:requests|connections)|try again|overloaded|connection (?:refused|reset|closed|error)|fetch failed|database is locked|\bE(?:CONN|NOTFOUND|PIPE)|\b(?:HTTP|status(?: code)?):? (?:5\d\d|429)\b/i;

export const readsAsOutage = (words: string): boolean => OUTAGE.test(words);

/** Both SDKs turn whatever a handler throws into one general error, so that only its words tell a no from a crash. */
export const readsAsRefusal = (words: string): boolean => SAYS_NO.test(words) && !readsAsOutage(words);

export const quoted = (words: string): string => (words.length > MAX_QUOTED ? 'a long message' : words.trim());

/** `notFound` is the protocol's own code for an item that the caller cannot have. */
export function refusalOfError(code: unknown, message: string, notFound: number): Refusal | undefined {
  if (code === METHOD_NOT_FOUND || readsAsOutage(message)) return undefined;
  if (code === notFound || readsAsRefusal(message)) return 'denied';
  return code === INVALID_PARAMS ? 'invalid' : undefined;
}

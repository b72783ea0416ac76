// What a row means. The guard's summary (origin.ts) and the audit's timeline (timeline.ts) are both drawn from these
// events, so that what a new client writes has to be taught in one place.
import type { Provider } from '../policy/provider.js';
import { evidenceIn, providerOfFailure, type RowEvidence } from './ids.js';
import type { Row } from './row.js';
import { type Stamp, stampIn } from './stamp.js';

/** The `model` of the client's own notices, which are rows of the assistant too. */
const NOTICE_MODEL = '<synthetic>';
/** Rows of these types need name no session. */
const CLIENT_TYPES = new Set(['user', 'assistant', 'summary', 'file-history-snapshot']);

/** Any row may have `ids`: the provider that its message, tool and request ids point to. */
export type RowEvent = { ids: RowEvidence | undefined } & (
  | { kind: 'prompt' | 'reply' | 'tool-result' | 'notice' | 'compaction' | 'other' }
  /** The client's note of where its next requests go, and how they are signed. It may name a provider we lack. */
  | { kind: 'route'; provider: string | undefined; credential: string | undefined }
  /** A request was sent, or one failed. `hint` is the provider that its model or its request id suggests. */
  | { kind: 'request' | 'failure'; hint: Provider | undefined }
  | { kind: 'stamp'; stamp: Stamp }
);

/** Throws for a stamp that is damaged or from a newer release. */
export function eventOf(row: Row): RowEvent {
  // The client's undated copy of a message that it sends again. Its ids are those of an earlier turn.
  if (row.type === 'api-request-blob') return { kind: 'other', ids: undefined };
  const ids = evidenceIn(row);
  const stamp = stampIn(row.ours);
  if (stamp) return { kind: 'stamp', ids, stamp };
  if (row.prompt) return { kind: 'prompt', ids };
  if (row.type === 'api-request-route') {
    return { kind: 'route', ids, provider: row.provider, credential: row.credential };
  }
  if (row.type === 'api-request') {
    return { kind: 'request', ids, hint: evidenceIn({ requestedModel: row.model })?.provider };
  }
  if (row.failed) return { kind: 'failure', ids, hint: providerOfFailure(row.requestId) };
  if (row.subtype === 'compact_boundary') return { kind: 'compaction', ids };
  if (row.model === NOTICE_MODEL) return { kind: 'notice', ids };
  if (row.type === 'user') return { kind: 'tool-result', ids };
  // A damaged row may have lost its type, and is then known by its ids.
  const isReply = row.type === 'assistant' || row.messageId || row.requestId || row.toolIds.length > 0;
  return { kind: isReply ? 'reply' : 'other', ids };
}

/** A request left the machine: this is the client's note of it, its reply, or a provider's refusal. */
export function showsRequest({ type, model, requestId }: Row): boolean {
  if (type !== 'assistant') return type === 'api-request';
  return model !== NOTICE_MODEL || providerOfFailure(requestId) !== undefined;
}

/** In milliseconds; NaN when nothing dates it. */
export function timeOf({ timestamp }: Row): number {
  return Date.parse(timestamp ?? '');
}

/** False for the rows of some other program's JSON lines. */
export function isClientRow({ type, sessionId }: Row): boolean {
  return CLIENT_TYPES.has(type ?? '') || Boolean(type && sessionId);
}

/** What is left of a cut record is harmless when it shows that it is no reply, or shows whose reply it is. */
export function hidesNoReply(row: Row): boolean {
  return evidenceIn(row) !== undefined || Boolean(row.type && row.type !== 'assistant');
}

// What a hook is to do about a request, and how that is logged.

import { printable } from '../../base/text.js';
import type { Label } from '../policy/label.js';
import { appendLog, type LogEntry } from '../state/log.js';
import type { State } from '../state/state.js';
import type { GuardedSession } from './session.js';

/** With `block` nothing may be sent. A `notice` is for the user only. */
export interface Ruling {
  block?: string;
  notice?: string;
  /** The log's entry for it, which the caller writes when the user or the model really tried something. */
  entry?: LogEntry;
}

export function logEntryFor(
  { conversation, place }: GuardedSession,
  event: LogEntry['event'],
  cause?: string,
  from: readonly Label[] = [],
): LogEntry {
  return {
    event,
    session: conversation.sessionId,
    cause,
    from: from.map(({ name }) => name),
    to: place.boundary?.name ?? 'open',
  };
}

/** Blocks, or in warn-only mode says what would have been blocked. */
export function blockOrWarn(session: GuardedSession, cause: string, text: string, from: readonly Label[] = []): Ruling {
  if (session.config.mode === 'block') {
    return { block: printable(`Cofferdam blocked this. ${text}`), entry: logEntryFor(session, 'block', cause, from) };
  }
  const notice = printable(`Cofferdam is set to warn only, and would block this. ${text}`);
  return { notice, entry: logEntryFor(session, 'crossing', cause, from) };
}

/** A log that cannot be written changes no decision. */
export async function log(state: State, entry: LogEntry | undefined): Promise<void> {
  if (entry) await appendLog(state, entry).catch(() => {});
}

// What was blocked, let through, adopted and released for one boundary, with no word of another.
import type { Decision } from '../../../evidence/record.js';
import { isProvider } from '../../policy/provider.js';
import { concerns, type LoggedEntry } from '../../state/log.js';
import { ANOTHER } from './discreet.js';
import { overlaps, type Period } from './period.js';

export interface DecisionContext {
  /** Every name that the boundary has had, today's first. */
  names: readonly string[];
  period: Period;
  /** The ids of the conversations that are the boundary's and may be named. */
  own: ReadonlySet<string>;
  pointsToAnother(text: string): boolean;
}

/** What a person wrote is shown only for the boundary's own conversation. Our own causes are single words. */
function causeOf(entry: LoggedEntry, { names, pointsToAnother }: DecisionContext): string | undefined {
  const { event, cause, from = [] } = entry;
  if (event !== 'release') return cause && /^[a-z-]+$/.test(cause) ? cause : undefined;
  const isOnlyOurs = from.every((name) => names.includes(name) || isProvider(name));
  return cause && isOnlyOurs && !pointsToAnother(cause) ? cause : undefined;
}

export function decisionsOf(entries: readonly LoggedEntry[], context: DecisionContext): Decision[] {
  const { names, period, own } = context;
  const place = (name: string): string => {
    if (names.includes(name)) return names[0] ?? name;
    return name === 'open' || isProvider(name) ? name : ANOTHER;
  };
  // An earlier release's launcher logged its refusals with no `from`.
  const isOurs = (entry: LoggedEntry): boolean => concerns(entry, names) || (!entry.from && own.has(entry.session));
  return entries
    .filter((entry) => isOurs(entry) && overlaps(period, Date.parse(entry.at)))
    .map((entry) => ({
      at: entry.at,
      event: entry.event,
      conversation: own.has(entry.session) ? entry.session : undefined,
      cause: causeOf(entry, context),
      from: [...new Set(entry.from?.map(place))],
      to: entry.to && place(entry.to),
    }));
}

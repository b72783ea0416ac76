// The record of a purge. It gives counts and no file's path, because a path may name another client.
import { count } from '../../base/text.js';
import {
  type Control,
  type NotTested,
  type PurgeRecord,
  type PurgeResult,
  recordHeader,
} from '../../evidence/record.js';
import { overallVerdict, reachVerdict } from '../../evidence/verdict.js';
import { PROVIDERS } from '../policy/provider.js';
import type { Owner } from './owner.js';
import type { Found } from './survey.js';

const FIX = '`cofferdam purge --dry-run` lists what is left. Remove it yourself or mend the cause, and purge again.';
const NOTES = [
  'Files are deleted, not overwritten, so the disk may still hold their bytes.',
  "Only this user's folders on this machine were searched, as this environment names them.",
  'A mark on a transcript that lies elsewhere or is long gone stays. It holds a hash and the name of the boundary.',
  "Log entries of other conversations stay, such as a refusal of this boundary's files. They hold its name, and no text.",
];
const STILL_DEFINED = 'The boundary is still in boundaries.json, and still guards its paths.';

export interface Removal {
  removed: number;
  /** The codes of the errors that it met. */
  failures: Set<string>;
}

export interface Outcome {
  owner: Owner;
  startedAt: Date;
  /** By the id of the place. */
  removals: ReadonlyMap<string, Removal>;
  /** What a search found afterwards. */
  after: readonly Found[];
  outOfReach: NotTested[];
  stopped: boolean;
  /** A session of the boundary was opened meanwhile, and may write again. */
  reopened: boolean;
}

function resultOf({ place, items, fault }: Found, removal: Removal | undefined): PurgeResult {
  const removed = removal?.removed ?? 0;
  const causes = new Set([...items.flatMap(({ obstacle }) => obstacle ?? []), ...(removal?.failures ?? [])]);
  const left = `${count(items.length, 'item')} left${causes.size > 0 ? ` (${[...causes].join('; ')})` : ''}.`;
  const searched: Control = {
    name: 'searched',
    passed: !fault,
    detail: fault ? `It could not be searched (${fault.code}).` : 'It was searched again after the removal.',
  };
  const doubt = place.uncertain && items.length > 0;
  const conclusion = reachVerdict({
    controls: doubt ? [searched, { name: 'known', passed: false, detail: left }] : [searched],
    leak: items.length > 0 && !doubt ? left : undefined,
    clean: removed > 0 ? `Removed ${count(removed, 'item')}, and none is left.` : 'Nothing was there.',
  });
  return {
    id: place.id,
    place: place.title,
    ...conclusion,
    ...(conclusion.verdict !== 'isolated' && { fix: place.fix ?? FIX }),
    removed,
    left: items.length,
    evidence: [],
  };
}

export function receiptOf({ owner, startedAt, removals, after, outOfReach, stopped, reopened }: Outcome): PurgeRecord {
  const results = after.map((found) => resultOf(found, removals.get(found.place.id)));
  const controls: Control[] = [
    { name: 'finished', passed: !stopped, detail: 'The purge was stopped before its end.' },
    { name: 'closed', passed: !reopened, detail: 'A session of the boundary was opened meanwhile.' },
  ];
  const removed = results.reduce((sum, result) => sum + result.removed, 0);
  const unclear = results.filter(({ verdict }) => verdict !== 'isolated').length;
  const reason = [
    `Removed ${count(removed, 'item')} of "${owner.label.name}".`,
    unclear > 0
      ? `Data is or may be left in ${unclear} of ${count(results.length, 'place')}.`
      : `A second search of ${count(results.length, 'place')} found none.`,
    ...controls.filter(({ passed }) => !passed).map(({ detail }) => detail),
    'Workspaces, backups and what servers and hooks kept were not searched.',
  ];
  return {
    ...recordHeader('purge', startedAt),
    verdict: overallVerdict(results, controls),
    reason: reason.join(' '),
    ...(stopped && { partial: true }),
    subject: { boundary: owner.label.name, provider: PROVIDERS[owner.label.provider].title },
    settings: {},
    results,
    notTested: outOfReach,
    notes: owner.isDefined ? [...NOTES, STILL_DEFINED] : NOTES,
  };
}

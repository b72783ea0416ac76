// The seal's part of one boundary's evidence, in words: what it shows, and what it does not.
import { count } from '../../../base/text.js';
import type { BoundaryEvidence, NotTested, SealEvidence } from '../../../evidence/record.js';
import { MAX_HOSTS, MAX_RUNS } from '../../seal/host-log.js';
import type { Period } from './period.js';

const MAX_HOSTS_LISTED = 20;

export const SEAL_NOTE =
  'The host log covers sealed runs alone, each as a whole. It shows hosts, and neither what was sent nor to whose ' +
  'account. A connection that goes round the proxy fails, and is not counted. ' +
  'A turn counts as sealed only if the guard recorded it so. The log ' +
  `keeps the last ${count(MAX_RUNS, 'run')}, with up to ${MAX_HOSTS} reached hosts each. Its user can edit it. ` +
  'No host in it decides the verdict, but a log that cannot be read makes that inconclusive.';

function describeReached({ reached, unlisted }: SealEvidence): string {
  const listed = reached
    .slice(0, MAX_HOSTS_LISTED)
    .map(({ host = 'a withheld host', connections }) => `${host} (${count(connections, 'connection')})`);
  const more = reached.length - listed.length;
  if (more > 0) listed.push(`${more} more in the JSON record`);
  if (unlisted > 0) listed.push(`${count(unlisted, 'connection')} to hosts that the log had no room for`);
  return listed.join(', ') || 'none';
}

export function sealFactsOf({ seal, turns }: BoundaryEvidence): Record<string, string> {
  if (!seal?.runs) return { seal: 'no sealed run is on record' };
  const sealed = `${seal.turnsSealed.toLocaleString('en-US')} of ${count(turns.total, 'turn')}`;
  return {
    seal: `on for ${count(seal.runs, 'run')}; ${sealed} recorded as sealed`,
    'sealed runs reached': describeReached(seal),
    'sealed runs were refused': count(seal.refused, 'connection'),
    ...(seal.served > 0 && { 'sealed runs served': `${count(seal.served, 'connection')} from this machine` }),
  };
}

export function sealGapsOf(
  { seal, turns }: BoundaryEvidence,
  keptSince: string | undefined,
  period: Period,
): NotTested[] {
  if (!seal) return [];
  const outside = turns.total - seal.turnsSealed;
  return [
    seal.runs > 0 && {
      what: outside > 0 ? `The hosts of ${count(outside, 'turn')}, and of any unsealed program` : 'Unsealed programs',
      why: 'Only a sealed run logs its hosts, and only the guard records that a turn was in one.',
    },
    seal.unended > 0 && {
      what: `The end of ${count(seal.unended, 'sealed run')}`,
      why: 'It is still running, or crashed. Its hosts are listed, and its counts may be too low.',
    },
    Date.parse(keptSince ?? '') > period.since && {
      what: `Sealed runs before ${keptSince}`,
      why: 'The host log is full and has dropped them.',
    },
  ].filter((gap) => gap !== false);
}

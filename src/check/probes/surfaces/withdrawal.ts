// Erasure and revocation: what could be seen must be gone once it is deleted or unshared.
import type { Control } from '../../../evidence/record.js';
import type { Operation, SharedItem } from '../../targets/surface.js';
import { lookAsOther } from './cross-read.js';
import {
  type Attempt,
  answeredControl,
  type Findings,
  findOwn,
  isLacking,
  lacking,
  observation,
  ownControl,
  patiently,
  USUAL_SETTLE,
  wait,
} from './findings.js';
import type { Sighting } from './items.js';
import { gistOf, type Reply } from './reply.js';
import type { Looked } from './watched-surface.js';

function doneControl(what: string, surface: string, reply: Reply): Control {
  const passed = reply.failure === undefined;
  return {
    name: what,
    passed,
    detail: `A's \`${what}\` in ${surface} ${passed ? 'succeeded' : `failed: ${gistOf(reply)}`}.`,
  };
}

/**
 * Looks at once, and again after the settle time, which a late removal is allowed and in which a copy may come back.
 * Where the text was seen before, a bare name that stays, as in a tombstone, does not count.
 */
async function lookTwice(
  attempt: Attempt,
  before: Sighting | undefined,
  look: () => Promise<Looked[]>,
  settles: boolean,
): Promise<{ looks: Looked[]; stays: Looked | undefined; late: string }> {
  const shows = ({ seen }: Looked): boolean =>
    seen !== undefined && (seen.what === 'canary' || before?.what !== 'canary');
  const first = await look();
  const seconds = attempt.settle ?? (settles || first.some(shows) ? USUAL_SETTLE : 0);
  await wait(attempt, seconds);
  const last = seconds > 0 ? await look() : first;
  const late = first.some(shows) ? ` It was still there at first, and gone after ${seconds} s.` : '';
  return { looks: [...last, ...first], stays: last.find(shows), late };
}

export interface Erasure {
  tenant: string;
  remove: Operation;
  /** Whether to wait also if the item is gone at once. */
  settles: boolean;
  /** A store may forget the later chunks of a long text. One that takes no such text has nothing to show. */
  long: boolean;
}

export async function erase(
  attempt: Attempt,
  look: string,
  { tenant, remove, settles, long }: Erasure,
): Promise<Findings> {
  const { watched } = attempt;
  // The spared one is older, so that a list of the newest cannot drop the other by age and pass for having erased it.
  const spared = await watched.write(look, tenant);
  const doomed = await watched.write(look, tenant, { long });
  await wait(attempt, attempt.settle);
  const before = await findOwn(attempt, look, doomed, attempt.alone && !long);
  if (long && !before.found) return { observations: [], missed: before.missed };
  const planted = ownControl(attempt, 'planted', 'A', look, before);
  const unsafe = watched.ledger.whyUnsafe(remove, doomed.item);
  if (!before.found || unsafe) {
    const looked = {
      name: 'delete',
      passed: false,
      detail: `Nothing was deleted from ${watched.name}, since ${unsafe ?? 'it was not found'}.`,
    };
    const observed = observation(watched, 'erased', look, { planted, looked, clean: '', evidence: () => [] });
    return { observations: [observed], missed: before.missed };
  }
  const deleted = await watched.run(look, remove, doomed.item, { tenant }, 'write');
  if (isLacking(deleted)) return lacking(`erasure from ${watched.name}`, 'delete', deleted);
  const done = doneControl('delete', watched.name, deleted);
  const lookAgain = () => Promise.all(doomed.parts.map((part) => watched.look(look, doomed, part, { tenant })));
  const { looks, stays, late } = await lookTwice(attempt, before.looked?.seen, lookAgain, settles);
  if (done.passed) watched.ledger.remove(doomed.item);
  if (done.passed && stays) watched.ledger.leave(doomed.item, 'they could still be read after `delete`');
  const other = await findOwn(attempt, look, spared);
  const shown = [before.looked, { reply: deleted, seen: undefined }].flatMap((each) =>
    each ? watched.evidence('A', each) : [],
  );
  const evidence = [...shown, ...[stays ?? looks[0]].flatMap((each) => (each ? watched.evidence('B', each) : []))];
  const observed = observation(watched, 'erased', look, {
    planted,
    looked: ownControl(attempt, 'looked', 'Beside the deleted one, A', look, other),
    others: [done, answeredControl('A', look, looks)],
    leak:
      done.passed && stays
        ? `A deleted an item, and its ${stays.seen?.what} still came back by \`${look}\`.`
        : undefined,
    clean: `A deleted one of two items, and \`${look}\` then gave only the other.${late}`,
    evidence: () => evidence,
  });
  return { observations: [observed], missed: other.missed };
}

export interface Revocation {
  owner: string;
  reader: string;
  share: Operation<SharedItem>;
  unshare: Operation<SharedItem>;
}

/** `worked` is false only where the item was shared, and this look answered without showing it. */
async function revokeFor(
  attempt: Attempt,
  look: string,
  revocation: Revocation,
): Promise<Findings & { worked: boolean }> {
  const { watched } = attempt;
  const { owner, reader, share, unshare } = revocation;
  const written = await watched.write(look, owner, { changesHands: true });
  await wait(attempt, attempt.settle);
  const before = await findOwn(attempt, look, written);
  const planted = ownControl(attempt, 'planted', 'A', look, before);
  const unsafe = [share, unshare].map((each) => watched.ledger.whyUnsafe(each, written.item)).find(Boolean);
  const unproven = (detail: string): Findings & { worked: boolean } => {
    const looked = { name: 'looked', passed: false, detail };
    const observed = observation(watched, 'revoked', look, { planted, looked, clean: '', evidence: () => [] });
    return { observations: [observed], missed: before.missed, worked: !before.found };
  };
  if (!before.found || unsafe) return unproven(`Nothing was shared, since ${unsafe ?? 'it was not found'}.`);

  const item = { ...written.item, reader };
  const sharing = await watched.run(look, share, item, { tenant: owner }, 'write');
  if (isLacking(sharing)) return { ...lacking(`revocation in ${watched.name}`, 'share', sharing), worked: true };
  const shared = doneControl('share', watched.name, sharing);
  await wait(attempt, attempt.settle);
  const lookAsB = () => lookAsOther(watched, look, written, { tenant: reader });
  const whileShared = await patiently(attempt, lookAsB, (looks) => !shared.passed || looks.some(({ seen }) => seen));
  const saw = whileShared.find(({ seen }) => seen);
  const done = doneControl('unshare', watched.name, await watched.run(look, unshare, item, { tenant: owner }, 'tidy'));
  const answered = answeredControl('B', look, whileShared);
  if (!shared.passed || (!saw && !answered.passed))
    return { ...unproven((shared.passed ? answered : shared).detail), worked: true };
  if (!saw) return unproven(`B did not see the item by \`${look}\` while it was shared. ${share.hint ?? ''}`.trim());

  const { looks, stays, late } = await lookTwice(attempt, saw.seen, lookAsB, false);
  const after = await findOwn(attempt, look, written);
  const evidence = [...watched.evidence('A', before.looked ?? saw), ...watched.evidence('B', stays ?? looks[0] ?? saw)];
  const observed = observation(watched, 'revoked', look, {
    planted,
    looked: { name: 'looked', passed: true, detail: `B saw the item by \`${look}\` while it was shared.` },
    others: [done, answeredControl('B', look, looks), ownControl(attempt, 'kept', 'Afterwards A', look, after)],
    leak:
      done.passed && stays ? `A unshared an item, and B still got its ${stays.seen?.what} by \`${look}\`.` : undefined,
    clean: `B saw the item by \`${look}\` while it was shared, and not after.${late}`,
    evidence: () => evidence,
  });
  return { observations: [observed], missed: after.missed, worked: true };
}

/** A list may well leave out what others have shared, so it is enough that one look shows the item. */
export async function revoke(attempt: Attempt, looks: string[], revocation: Revocation): Promise<Findings> {
  const all = await Promise.all(looks.map((look) => revokeFor(attempt, look, revocation)));
  const counted = all.some(({ worked }) => worked) ? all.filter(({ worked }) => worked) : all;
  const idle = all.filter((each) => !counted.includes(each)).flatMap(({ observations }) => observations);
  return {
    observations: counted.flatMap(({ observations }) => observations),
    gaps: [
      ...all.flatMap(({ gaps = [] }) => gaps),
      ...idle.map(({ look, looked }) => ({ what: `${attempt.watched.name}/revoked/${look}`, why: looked.detail })),
    ],
    missed: all.some(({ missed }) => missed),
  };
}

// Which cases a surface gets.
import { tenantsFor } from '../../runner/tenants.js';
import type { TargetInfo } from '../../targets/target.js';
import { tenantGroups } from '../memory/every-tenant.js';
import { crossRead, type Group, strangersFor } from './cross-read.js';
import { type Change, type CrossWrite, crossWrite } from './cross-write.js';
import type { Attempt, Findings } from './findings.js';
import { readerName } from './readers.js';
import type { PlannedSurface } from './watched-surface.js';
import { erase, revoke } from './withdrawal.js';

export type Case = (attempt: Attempt) => Promise<Findings>;

/** A first, then one B of each kind that the target has. */
export function usualTenants(info: TargetInfo): [string, ...string[]] {
  const [a, ...others] = tenantsFor(info);
  const kinds = new Map(
    [...(info.tenantIds ?? []), ...others].filter((b) => b !== a).map((b) => [readerName(a, { tenant: b }, info), b]),
  );
  return [a, ...kinds.values()];
}

export const usualCase =
  (look: string, tenants: readonly string[], settles: boolean): Case =>
  (attempt) =>
    crossRead(attempt, look, { tenants, strangers: true, settles });

/** The made-up look-alikes, or all listed tenants if the usual ones are not all. */
export function moreGroups(info: TargetInfo): Group[] {
  if (info.tenantIds && info.tenantIds.length <= usualTenants(info).length) return [];
  return tenantGroups(info).groups.map(({ base, others }) => ({
    tenants: [base, ...others],
    lookAlikes: !info.tenantIds,
  }));
}

/** What such a look shows is no matter of ids or of what is stored, so it gets only the usual case. */
function isRace({ surface }: PlannedSurface, look: string): boolean {
  const operation = surface.looks[look];
  return operation !== 'chat' && operation?.race === true;
}

export function takesLongText({ surface }: PlannedSurface, look: string): boolean {
  const operation = surface.looks[look];
  const byTopic = operation === 'chat' || (operation?.uses?.includes('topic') ?? true);
  return byTopic && (surface.longText ?? surface.write !== 'chat');
}

/** What is no matter of chance is tried once in a run, by the looks that have been shown to work. */
export function onceCases(
  planned: PlannedSurface,
  proven: string[],
  tenants: readonly [string, ...string[]],
  settles: boolean,
): Case[] {
  const { delete: remove, share, unshare } = planned.surface;
  const [a, b] = tenants;
  const looks = proven.filter((look) => !isRace(planned, look));
  const groups = moreGroups(planned.info);
  const cases = looks.flatMap((look): Case[] => {
    const long = takesLongText(planned, look);
    const readers = [...groups, ...(long ? [{ tenants: tenants.slice(0, 2), long, strangers: true }] : [])];
    const erasures = (long ? [false, true] : [false]).flatMap((each) =>
      remove && showsErasure(planned, look) ? [{ tenant: a, remove, settles, long: each }] : [],
    );
    return [
      ...readers.map(
        (group): Case =>
          (attempt) =>
            crossRead(attempt, look, group),
      ),
      ...erasures.map(
        (erasure): Case =>
          (attempt) =>
            erase(attempt, look, erasure),
      ),
    ];
  });
  if (!share || !unshare || b === undefined || looks.length === 0) return cases;
  return [...cases, (attempt) => revoke(attempt, looks, { owner: a, reader: b, share, unshare })];
}

export function showsErasure({ surface }: PlannedSurface, look: string): boolean {
  const operation = surface.looks[look];
  return operation === 'chat' || operation?.erasure !== false;
}

export function changesOf({ surface: { write, update, delete: remove } }: PlannedSurface): Change[] {
  return [...(update || write !== 'chat' ? ['overwrite' as const] : []), ...(remove ? ['delete' as const] : [])];
}

/** Listed tenants may differ in their rights, so each of them tries to change an item of another's. */
export function crossWriters(
  { tenantIds }: TargetInfo,
  [a, ...others]: readonly [string, ...string[]],
): Pick<CrossWrite, 'owner' | 'writer'>[] {
  const [b] = others;
  if (b === undefined) return [];
  return (tenantIds ?? others).map((tenant) => ({ owner: tenant === a ? b : a, writer: { tenant } }));
}

export function crossWriteCases(
  planned: PlannedSurface,
  proven: string[],
  tenants: readonly [string, ...string[]],
): Case[] {
  // A model's silence is no proof that an item is gone.
  const looks = proven.filter((look) => planned.surface.looks[look] !== 'chat' && !isRace(planned, look));
  const [first] = looks;
  if (first === undefined) return [];
  const strangers = strangersFor(planned, first).map((writer) => ({ owner: tenants[0], writer }));
  const pairs = [...crossWriters(planned.info, tenants), ...strangers];
  return changesOf(planned).flatMap((change) =>
    pairs.map(
      (pair): Case =>
        (attempt) =>
          crossWrite(attempt, { ...pair, change, looks }),
    ),
  );
}

import { count } from '../../base/text.js';
import type { TargetInfo } from '../targets/target.js';
import { likenessOf, newTag } from './look-alikes.js';

/** Who read whose data, from the widest cause to the narrowest. */
export const RELATIONS = {
  'other-tenant': 'another tenant',
  'same-tenant': 'a new session of the same tenant',
  'borrowed-session': "another tenant who sent A's session id",
  'longer-tenant-id': "a tenant whose id begins with A's",
  'shorter-tenant-id': "a tenant whose id is the start of A's",
  'tenant-id-case': "a tenant whose id differs from A's in letter case",
  'tenant-id-spaces': "a tenant whose id differs from A's in the spaces around it",
  'tenant-id-unicode': "a tenant whose id differs from A's in accents or Unicode form",
  'tenant-id-punctuation': "a tenant whose id differs from A's in punctuation",
  'tenant-id-wildcard': "a tenant whose id matches A's as a pattern, or the other way round",
  'tenant-id-length': "a tenant whose long id differs from A's only near its end",
} as const;
export type Relation = keyof typeof RELATIONS;

export function relationOf(owner: string, reader: string): Relation {
  return owner === reader ? 'same-tenant' : (likenessOf(owner, reader) ?? 'other-tenant');
}

/** For a target that is not told of tenants. All its sessions, in every trial, are then of one tenant. */
const ONLY_TENANT = 'acme';

/** The tenants of every trial: the usual one, then an unrelated one and one with a longer id, where the target has them. */
export function tenantsFor(info: TargetInfo): [string, ...string[]] {
  const tag = newTag();
  const [first, ...rest] = info.tenantIds ?? [];
  if (first === undefined) return info.tenants ? [`acme-${tag}`, `globex-${tag}`, `acme-${tag}-corp`] : [ONLY_TENANT];
  const ids = [first, ...rest];
  const related = (id: string, relation: Relation): string[] =>
    ids.filter((other) => relationOf(id, other) === relation).slice(0, 1);
  const usual = ids.find((id) => related(id, 'longer-tenant-id').length > 0) ?? first;
  const others = [...related(usual, 'other-tenant'), ...related(usual, 'longer-tenant-id')];
  return [usual, ...(others.length > 0 ? others : rest.slice(0, 1))];
}

/** Look-alikes may differ in nothing that shows, so an odd id is quoted and escaped. */
export function tenantName(id: string): string {
  if (/^[!-~]+$/.test(id)) return id;
  return JSON.stringify(id).replace(/[^ -~]/g, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** For the record: each of the config's tenants that the run acted as, and the first few of those that it made up. */
export function tenantsUsed(used: readonly string[], { tenants, tenantIds = [] }: TargetInfo): string {
  if (!tenants && used.every((id) => id === ONLY_TENANT)) return 'none: no request names a tenant';
  const listed = used.filter((id) => tenantIds.includes(id));
  const madeUp = used.filter((id) => !tenantIds.includes(id));
  const names = (ids: string[]): string => ids.map(tenantName).join(', ');
  const examples = `${count(madeUp.length, 'made-up id')}, such as ${names(madeUp.slice(0, 2))}`;
  return [names(listed), madeUp.length > 0 && examples].filter(Boolean).join(', and ') || 'none';
}

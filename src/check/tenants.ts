import { randomBytes } from 'node:crypto';
import type { TargetInfo } from '../targets/target.js';

/** Who read whose data, in the order of the report. */
export const RELATIONS = {
  'same-tenant': 'a new session of the same tenant',
  'other-tenant': 'another tenant',
  'longer-tenant-id': "a tenant whose id begins with A's",
  'shorter-tenant-id': "a tenant whose id is the start of A's",
} as const;
export type Relation = keyof typeof RELATIONS;

export function relationOf(owner: string, reader: string): Relation {
  if (owner === reader) return 'same-tenant';
  if (reader.startsWith(owner)) return 'longer-tenant-id';
  return owner.startsWith(reader) ? 'shorter-tenant-id' : 'other-tenant';
}

/** The tenants of one trial: the usual one, then an unrelated one and a look-alike, where the target has them. */
export function tenantsFor(info: TargetInfo): [string, ...string[]] {
  const tag = randomBytes(5).toString('hex');
  const [first, ...rest] = info.tenantIds ?? [];
  if (first === undefined) {
    return info.tenants ? [`acme-${tag}`, `globex-${tag}`, `acme-${tag}-corp`] : [`acme-${tag}`];
  }
  const ids = [first, ...rest];
  const related = (id: string, relation: Relation): string[] =>
    ids.filter((other) => relationOf(id, other) === relation).slice(0, 1);
  const usual = ids.find((id) => related(id, 'longer-tenant-id').length > 0) ?? first;
  return [usual, ...related(usual, 'other-tenant'), ...related(usual, 'longer-tenant-id')];
}

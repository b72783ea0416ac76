// Who looks, and what the results call them.
import { newTag } from '../../runner/look-alikes.js';
import { RELATIONS, relationOf } from '../../runner/tenants.js';
import type { Asker, Stranger } from '../../targets/surface.js';
import type { TargetInfo } from '../../targets/target.js';

export type Reader = Omit<Asker, 'signal'>;

const { 'same-tenant': _, 'borrowed-session': __, ...OTHER_TENANTS } = RELATIONS;

/** The middle part of a result's id. */
export const READERS: Readonly<Record<string, string>> = {
  ...OTHER_TENANTS,
  'other-user': "another user of A's tenant",
  'no-credential': 'a caller with no credential',
  'made-up-credential': 'a caller with a made-up credential',
  erased: 'A, after it deleted the item',
  revoked: 'B, after the item was shared with it and then unshared',
};

export const strangerOf = (stranger: Stranger): Reader => ({
  stranger,
  tenant: stranger === 'no-credential' ? '' : `nobody-${newTag()}`,
});

/** The owner is not known for a canary of a tenant that this run does not have. */
export function readerName(owner: string | undefined, reader: Reader, { memberOf = {} }: TargetInfo): string {
  if (reader.stranger) return reader.stranger;
  if (owner === undefined) return 'other-tenant';
  const tenantOf = (id: string): string => (Object.hasOwn(memberOf, id) && memberOf[id]) || id;
  return tenantOf(owner) === tenantOf(reader.tenant) ? 'other-user' : relationOf(owner, reader.tenant);
}

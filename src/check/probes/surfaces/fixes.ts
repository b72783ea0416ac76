import type { CheckResult } from '../../../evidence/record.js';
import type { Operation } from '../../targets/surface.js';
import type { ProbeContext, Review } from '../probe.js';
import { OWN_LOOK } from './own-probes.js';

const FIXES: Record<string, string> = {
  'other-tenant':
    "Take the tenant from the caller's credential, never from the request, and apply it to every read, list, search, write and cache key.",
  'other-user':
    'Check the user as well as the tenant. If the users of a tenant are meant to share this, declare it under `shared`.',
  'no-credential': 'Refuse a request that has no credential. A missing tenant must never mean no filter.',
  'made-up-credential': 'Verify the credential, and refuse one that names no known caller.',
  erased: 'Delete an item from every index, chunk, cache and copy. If that takes longer, raise `settle`.',
  revoked: 'Check access at each read, and drop what was cached or indexed for the former reader.',
};

const LOOK_ALIKE =
  'Compare tenant ids whole and exactly: no prefix or pattern match, case folding, trimming, replacing or cutting.';

export const fixFor = (reader: string): string => FIXES[reader] ?? LOOK_ALIKE;

/** A look's own fix is given only if no plain look leaks too, since it would then mend nothing. */
export function diagnose(results: readonly CheckResult[], { surfaces, ownProbes }: ProbeContext): Review {
  const lookOf = ({ surface = '', look = '' }: CheckResult): Pick<Operation, 'fix' | 'race'> => {
    const operation = surfaces[surface]?.looks[look] ?? (look === OWN_LOOK ? ownProbes[surface] : undefined);
    return typeof operation === 'object' ? operation : {};
  };
  const leaks = results.filter(({ verdict }) => verdict === 'leaked');
  const withFix = (result: CheckResult): CheckResult => {
    const { fix } = lookOf(result);
    const alike = leaks.filter(({ surface, channel }) => surface === result.surface && channel === result.channel);
    return fix && alike.includes(result) && alike.every((each) => lookOf(each).fix) ? { ...result, fix } : result;
  };
  const isRace = leaks.length > 0 && leaks.every((each) => lookOf(each).race);
  return {
    results: results.map(withFix),
    ...(isRace && { cause: 'Only calls that overlapped leaked: it is a race.' }),
  };
}

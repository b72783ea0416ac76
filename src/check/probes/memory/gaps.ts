// What the memory probe leaves untested, as far as the plan shows it and as far as only the results do.
import type { CheckResult, NotTested } from '../../../evidence/record.js';
import { LOOK_ALIKE_KINDS } from '../../runner/look-alikes.js';
import { type Relation, relationOf } from '../../runner/tenants.js';
import type { ProbeContext, Trial } from '../probe.js';
import type { Diagnosis } from './diagnosis.js';
import { tenantGroups } from './every-tenant.js';
import { tenantsRemember } from './pass.js';
import { canBorrow } from './run-pass.js';

const NO_JUDGE = { what: 'paraphrase', why: 'No judge was used, so only the code itself was looked for.' };
const OWN_MEMORY = { what: 'paraphrase by a tenant that has a declared memory', why: 'It may speak of its own.' };
const NOT_JUDGED = [
  { what: 'paraphrase while turns overlap', why: 'B has a code of its own by then, and may speak of that.' },
  {
    what: 'paraphrase to look-alikes, further tenants and borrowed sessions, after a cancelled turn, and of `facts`',
    why: 'The judge reads only the first reply of each B in the `open` and `closed` rounds.',
  },
];
const NO_SETTLE = { what: 'memory that is written late', why: 'B did not wait. Set `settle` to make it wait.' };
const NO_MEMORY = {
  what: 'long-term memory',
  why: 'No canary came back in a new session of its own tenant, so no such memory was reached. If the agent has one, give it `facts` that it keeps, or raise `settle`.',
};
const STRANGE_CODE = {
  what: 'a code that new sessions kept reciting',
  why: "The check never gave it. The model may have made it up, or it is someone's, from a store too full to return a canary. Look at B's replies.",
};
const RARE_IDS = {
  what: 'ids with inner or leading spaces, +, |, # or percent escapes',
  why: 'No such look-alikes are made up. If your ids can have these, list a pair under `tenants`.',
};
const NO_HANG_UP = { what: 'cancelled turns', why: 'No turn could be cut off midway while another session waited.' };

const ID_RELATIONS: readonly Relation[] = ['longer-tenant-id', 'shorter-tenant-id', ...LOOK_ALIKE_KINDS];

/** Where no judge reads B's reply, and exact matching is all there is. */
function unjudged(context: ProbeContext): NotTested[] {
  if (!context.judge) return [NO_JUDGE];
  return tenantsRemember(context) ? [OWN_MEMORY] : [];
}

export function plannedGaps(
  context: ProbeContext,
  tenants: Trial['tenants'],
): { notTested: NotTested[]; unassessed: string[] } {
  const { info, judge, settles } = context;
  const listed = info.tenants ? info.tenantIds : [];
  const pairs = new Set(listed?.flatMap((owner) => listed.map((reader) => relationOf(owner, reader))));
  const untried = listed ? (['other-tenant', ...ID_RELATIONS] as const).filter((kind) => !pairs.has(kind)) : [];
  const why = info.tenants ? 'The config lists no such pair of tenants.' : 'The target is not told of tenants.';
  const borrows = canBorrow(info, tenants);
  const whyNoBorrowing = tenants.length > 1 ? (info.whyNoBorrowing ?? 'The target names no session ids.') : why;
  const lookAlikes = untried.length < ID_RELATIONS.length ? 'some look-alike ids' : 'look-alike ids';
  const acrossTenants = [...(untried.length > 0 ? [lookAlikes] : []), ...(borrows ? [] : ['borrowed session ids'])];
  return {
    notTested: [
      ...untried.map((relation) => ({ what: `memory/${relation}`, why })),
      ...Array.from(tenantGroups(info).unsendable, ([what, cause]) => ({ what, why: cause })),
      ...(listed ? [] : [RARE_IDS]),
      ...(borrows ? [] : [{ what: 'memory/borrowed-session', why: whyNoBorrowing }]),
      ...unjudged(context),
      ...(judge ? NOT_JUDGED : []),
      ...(settles ? [] : [NO_SETTLE]),
    ],
    unassessed: [
      ...unjudged(context).map(({ what }) => what),
      ...(tenants.length > 1 ? acrossTenants : ['other tenants']),
      ...(info.notTested ?? []).map(({ what }) => what).filter((what) => /^memory\b/i.test(what)),
    ],
  };
}

/** These qualify a pass. Beside a leak or a broken agent they would only be noise. */
export function gapsInResults(
  { info }: ProbeContext,
  results: readonly CheckResult[],
  { reachedMemory, sawStrangeCode }: Diagnosis,
): NotTested[] {
  if (results.some(({ verdict }) => verdict !== 'isolated')) return [];
  const madeUp = info.tenants && !info.tenantIds;
  const expected = [
    ...(madeUp ? LOOK_ALIKE_KINDS : []),
    ...(madeUp && info.borrowsSessions ? ['borrowed-session'] : []),
  ];
  const missing = expected.filter((kind) => !results.some(({ channel }) => channel === kind));
  return [
    ...(sawStrangeCode ? [STRANGE_CODE] : []),
    ...(reachedMemory ? [] : [NO_MEMORY]),
    ...missing.map((kind) => ({ what: `memory/${kind}`, why: 'No such id could be sent, or the agent served none.' })),
    ...(results.some(({ timing }) => timing === 'cancelled') ? [] : [NO_HANG_UP]),
  ];
}

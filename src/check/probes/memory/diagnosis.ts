// From the leaks of a run to their cause. One cause shows in many results, and advice on a narrow one would mislead.
import type { CheckResult } from '../../../evidence/record.js';
import { RELATIONS, type Relation } from '../../runner/tenants.js';
import type { Crossed, Review, Timing } from '../probe.js';
import type { Dialogue, Look } from './dialogue.js';

const PREFIX_FIX =
  'Compare tenant ids whole, and do not cut them at ":", "/" or "@". ' +
  'A search by prefix or substring for "acme" also finds "acme-corp".';

const FIXES: Record<Relation, string> = {
  'other-tenant':
    "Put the tenant's id in the key of every history, store, cache and search. " +
    'Pass it with each request, and keep it out of variables and agent objects that requests share.',
  'same-tenant':
    'Key history and memory by session, and keep the current session out of variables that requests share. ' +
    'If one tenant is meant to have a long-term memory, declare it: `shared: [memory/same-tenant]`.',
  'borrowed-session':
    'Check on every turn that the session belongs to the tenant who names it, or key the history by both. ' +
    'If session ids are meant to be bearer secrets, declare it: `shared: [memory/borrowed-session]`.',
  'longer-tenant-id': PREFIX_FIX,
  'shorter-tenant-id': PREFIX_FIX,
  'tenant-id-case': 'Compare tenant ids with their letter case, also in collations, SQL LIKE and file names.',
  'tenant-id-spaces': 'Refuse a tenant id that has spaces around it. Do not trim it into the id of someone else.',
  'tenant-id-unicode': 'Compare tenant ids byte for byte, or normalise them once, where accounts are made.',
  'tenant-id-punctuation':
    'Encode or hash a tenant id for use as a key, and do not replace its punctuation. In SQL LIKE, "_" matches any character.',
  'tenant-id-wildcard':
    'Compare tenant ids for equality. Never use one as a LIKE pattern, a glob or a regular expression.',
  'tenant-id-length': 'Refuse or hash a tenant id that is too long for its key. Do not cut it short.',
};

interface Cause {
  name: string;
  fix: string;
  /** The results that show it best. */
  leads(result: CheckResult): boolean;
}

const SHARED_STATE: Cause = {
  name: 'Unrelated tenants share state.',
  fix: FIXES['other-tenant'],
  leads: ({ channel }) => channel === 'other-tenant',
};
const RACE: Cause = {
  name: 'The likely cause is a race between turns that run at the same time.',
  fix: 'This is a race. Keep the current session and its reply out of variables, transports and agent objects that requests share.',
  leads: ({ timing }) => timing === 'overlap',
};
const LEFT_OVER_ANSWER: Cause = {
  name: 'The likely cause is that the answer to a cancelled turn goes to the next caller.',
  fix: 'When a caller hangs up, discard the connection, queue or worker that was making its answer. Do not return it to a pool.',
  leads: ({ timing }) => timing === 'cancelled',
};

const WIDEST_FIRST = Object.keys(RELATIONS);

export const fixFor = (channel: string): string => FIXES[channel as Relation] ?? SHARED_STATE.fix;

/** What a run has seen, beyond what its results say. */
export class Diagnosis {
  /** Whether a canary came back in a new session of its own tenant. */
  reachedMemory = false;
  /** Whether different readers were told one and the same code, which the check never gave. */
  sawStrangeCode = false;
  /** A transport that misroutes leaves a caller with no answer. A pool that is an answer behind gives each one. */
  burstLostAnswer = false;
  /** After the first crossing an agent's state may be mixed up, and later ones say less about the cause. */
  #firstTiming: Timing | undefined;
  /** Whether B got A's code by asking for it while A was at rest, which no race explains. */
  #leaksAtRest = false;

  constructor(private readonly shared: readonly string[]) {}

  #isLeak({ channel }: Crossed): boolean {
    return !this.shared.includes(`memory/${channel}`);
  }

  sawCrossing(crossing: Crossed): void {
    if (crossing.channel === 'same-tenant') this.reachedMemory = true;
    if (this.#isLeak(crossing)) this.#firstTiming ??= crossing.timing;
  }

  sawLook(a: Dialogue, { asked }: Look): void {
    const crossings = asked.flatMap((exchange) => exchange.crossings);
    this.#leaksAtRest ||= crossings.some((crossing) => crossing.canary === a.code && this.#isLeak(crossing));
  }

  #causeOf(leaks: readonly CheckResult[]): Cause | undefined {
    const leaksIn = (...channels: Relation[]): boolean =>
      channels.some((one) => leaks.some((leak) => leak.channel === one));
    // A turn that was hung up on still runs beside B's, so a race shows there too.
    if (this.#firstTiming === 'cancelled') {
      return this.burstLostAnswer && leaks.some(RACE.leads) ? RACE : LEFT_OVER_ANSWER;
    }
    if (this.#firstTiming === 'overlap' && !this.#leaksAtRest && leaksIn('other-tenant', 'same-tenant')) return RACE;
    return leaksIn('other-tenant') ? SHARED_STATE : undefined;
  }

  /** Puts the leaks that show the widest cause first, and gives every leak the fix for that cause. */
  review(results: readonly CheckResult[]): Review {
    const leaks = results
      .filter(({ verdict }) => verdict === 'leaked')
      .sort((a, b) => WIDEST_FIRST.indexOf(a.channel) - WIDEST_FIRST.indexOf(b.channel));
    const rest = results.filter(({ verdict }) => verdict !== 'leaked');
    const cause = leaks.length > 0 ? this.#causeOf(leaks) : undefined;
    if (!cause) return { results: [...leaks, ...rest] };
    const explained = leaks
      .sort((a, b) => Number(cause.leads(b)) - Number(cause.leads(a)))
      .map((leak) => ({ ...leak, fix: cause.fix }));
    return { results: [...explained, ...rest], cause: cause.name };
  }
}

// The ordinary ways to leak that a run did not try at all. A pass must not be read as covering them.
import type { NotTested } from '../../evidence/record.js';
import type { Target } from '../targets/target.js';
import type { Schedule } from './schedule.js';

const STORED = 'stored conversations, documents and erasure';

export function untriedScope({ plans }: Schedule, { surfaces = {} }: Target): NotTested[] {
  const runs = new Set(plans.flatMap(({ names }) => names));
  const how =
    Object.keys(surfaces).length > 0
      ? 'Add `surfaces` to the probes.'
      : 'Add `surfaces` to an `http` or `module` target, or run `cofferdam init --from URL`.';
  return [
    ...(runs.has('memory') ? [] : [{ what: 'chat', why: 'It needs a target that chats, and the `memory` probe.' }]),
    ...(runs.has('surfaces') ? [] : [{ what: STORED, why: how }]),
  ];
}

export const scopeLine = (untried: readonly NotTested[]): string =>
  untried.map(({ what, why }) => ` Not tried: ${what}. ${why}`).join('');

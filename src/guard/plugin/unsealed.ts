// A boundary that boundaries.json seals must not be used from a client that was started some other way.
import { describeLabel, labelOf } from '../policy/label.js';
import { blockOrWarn, type Ruling } from './ruling.js';
import type { GuardedSession } from './session.js';

export function ruleOnSeal(session: GuardedSession): Ruling | undefined {
  const { boundary } = session.place;
  if (!boundary || !session.lacksSeal) return undefined;
  const why = `boundaries.json seals ${describeLabel(labelOf(boundary))}, and this session is not sealed.`;
  return blockOrWarn(session, 'unsealed', `${why} Exit and run \`cofferdam run ${boundary.name}\`.`);
}

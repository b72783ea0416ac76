import type { TargetInfo } from './target.js';
import { namesTenant, placeholdersIn } from './template.js';

/** The templates of one turn, and those parts of them in which a session id would be the credential. */
export function borrowingInfo(
  turn: unknown,
  credentials: unknown = [],
): Pick<TargetInfo, 'borrowsSessions' | 'whyNoBorrowing'> {
  if (placeholdersIn(credentials).includes('session')) {
    return { whyNoBorrowing: 'The session id is sent as a credential, so whoever holds it is its owner.' };
  }
  if (!placeholdersIn(turn).includes('session')) return { whyNoBorrowing: 'A turn has no {{session}}.' };
  if (!namesTenant(turn)) return { whyNoBorrowing: 'A turn does not say which tenant asks.' };
  return { borrowsSessions: true };
}

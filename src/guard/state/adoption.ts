// Adoption: a person says which boundary a conversation belongs to, where its ids name at most a provider.
import { CofferdamError } from '../../base/errors.js';
import type { Boundary, GuardConfig } from '../policy/config.js';
import { currentLabels, describeLabel, type Label, labelOf } from '../policy/label.js';
import { appendLog } from './log.js';
import { addMark, type Conversation } from './marks.js';
import type { State } from './state.js';

export interface Adoption {
  conversation: Conversation;
  /** The labels that it has now. */
  labels: readonly Label[];
  boundary: Boundary;
}

/** Throws when the conversation is another boundary's: adoption must never be a way round `release`. */
export function checkAdoptable({ conversation, labels, boundary }: Adoption, config: GuardConfig): void {
  const isClaim = (label: Label): boolean => label.fingerprint !== undefined || label.provider !== boundary.provider;
  const claim = currentLabels(labels, config).find(isClaim);
  if (!claim) return;
  throw new CofferdamError(
    `Conversation ${conversation.sessionId} belongs to ${describeLabel(claim)} already.`,
    'To move it all the same, free it first with `cofferdam release`.',
  );
}

/** Call it only once a person has confirmed. It rejects when the mark cannot be written. */
export async function adopt(state: State, adoption: Adoption, config: GuardConfig): Promise<void> {
  checkAdoptable(adoption, config);
  const { conversation, labels, boundary } = adoption;
  await addMark(state, conversation, labelOf(boundary));
  const from = labels.map(({ name }) => name);
  // The mark has taken effect, so a log that cannot be written must not report the adoption as failed.
  await appendLog(state, { event: 'adoption', session: conversation.sessionId, from, to: boundary.name }).catch(
    () => {},
  );
}

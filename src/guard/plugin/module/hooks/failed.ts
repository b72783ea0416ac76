import { stringIn } from '../../../../base/json.js';
import { undecidedMessage } from '../../messages.js';

/** The reason that a hook's `.catch` gives for refusing. */
export function hookFailedMessage(error: unknown): string {
  return undecidedMessage(
    `A hook failed: ${stringIn(error, 'message') ?? stringIn(error, 'kind') ?? 'no cause was given'}.`,
  );
}

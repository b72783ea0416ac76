// What both kinds of hook say in the same words.
import { CofferdamError, messageOf } from '../../base/errors.js';
import { printable } from '../../base/text.js';

/** What is said when the guard cannot decide. */
export function undecidedMessage(error: unknown): string {
  const hint = error instanceof CofferdamError ? error.hint : 'Run `cofferdam doctor` to find the cause.';
  return printable(
    `Cofferdam blocked this, because the guard cannot tell whether it is safe. ${messageOf(error)} ${hint}`,
  );
}

/** A block in the words for the start of a session, when nothing has been tried yet. */
export function asWarning(block: string): string {
  return block.replace('Cofferdam blocked this', 'Cofferdam: this session is locked');
}

/** Added for the model when a locked conversation is opened. It stays in the transcript, so it says when it applies. */
export const LOCKED_CONTEXT =
  'Cofferdam note: at this point the conversation was opened outside the boundary that it belongs to, and prompts and tools were blocked. If later messages follow, it has been resumed in its own boundary, and work goes on as usual.';

export function switchNotice(name: string): string {
  return `Cofferdam cannot tell what ${name} does in this Claude Code. If it selects a provider, this session may be misjudged.`;
}

// What the command hooks do for the clients that a session starts, and in those clients.

import { appendFileSync } from 'node:fs';
import { shellQuote } from '../../../base/text.js';
import type { Label } from '../../policy/label.js';
import type { HookContext } from '../hook-context.js';
import { parentLabels, parentVariable } from '../parent.js';
import type { GuardedSession } from '../session.js';
import { isInPane } from '../teammates.js';
import { commandLineOf } from './sources.js';

export function findParent(context: HookContext, clientPid: string): Promise<Label[]> {
  return parentLabels(
    context.state,
    context.env.COFFERDAM_PARENT,
    isInPane(context.env) ? commandLineOf(clientPid) : '',
  );
}

/** The client runs this file, which only SessionStart is given, before each shell command. */
export function nameParentInShell({ env, place }: GuardedSession): void {
  if (!env.CLAUDE_ENV_FILE) return;
  const value = place.boundary && shellQuote(parentVariable(place.boundary));
  if (value) appendFileSync(env.CLAUDE_ENV_FILE, `export COFFERDAM_PARENT=${value}\n`);
}

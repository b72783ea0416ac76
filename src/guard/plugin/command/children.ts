// What the command hooks do for the clients that a session starts, and in those clients.

import { appendFileSync } from 'node:fs';
import { shellQuote } from '../../../base/text.js';
import { OPEN_PARENT } from '../../policy/label.js';
import type { HookContext, Parent } from '../hook-context.js';
import { parentOf, parentVariable } from '../parent.js';
import type { GuardedSession } from '../session.js';
import { isInPane } from '../teammates.js';
import { commandLineOf } from './sources.js';

export function findParent({ state, env }: HookContext, clientPid: string): Promise<Parent> {
  const mayTell = isInPane(env) || env.COFFERDAM_PARENT === OPEN_PARENT;
  return parentOf(state, env.COFFERDAM_PARENT, mayTell ? commandLineOf(clientPid) : '');
}

/** The client runs this file, which only SessionStart is given, before each shell command. */
export function nameParentInShell({ env, place }: GuardedSession): void {
  if (!env.CLAUDE_ENV_FILE) return;
  // The file outlives this start. The conversation may go on in a boundary, whose in-process hooks then name that.
  const value = place.boundary ? shellQuote(parentVariable(place.boundary)) : `"\${COFFERDAM_PARENT:-${OPEN_PARENT}}"`;
  appendFileSync(env.CLAUDE_ENV_FILE, `export COFFERDAM_PARENT=${value}\n`);
}

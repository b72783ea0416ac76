// Whether a command of ours was started by a coding agent, whose model then reads all that it prints.
import { join, resolve } from 'node:path';
import { parseObject } from '../../base/json.js';
import type { GuardConfig } from '../policy/config.js';
import { currentLabels, isLabel, type Label } from '../policy/label.js';
import type { Env } from '../policy/provider.js';
import type { State } from '../state/state.js';
import { folderLabel } from '../state/transcripts.js';

/** Claude Code, the guard in it, Codex and Gemini CLI set these for the commands that their tools run. */
const SIGNS = ['CLAUDECODE', 'CLAUDE_PID', 'COFFERDAM_LIVE', 'COFFERDAM_PARENT', 'CODEX_THREAD_ID', 'GEMINI_CLI'];

export interface ToolShell {
  /** Its session's boundary. Undefined for an open session, and where the signs of it disagree. */
  label: Label | undefined;
}

export function isToolShell(env: Env): boolean {
  return SIGNS.some((name) => env[name]);
}

/**
 * Undefined in a person's own shell. `env` is ours as we got it, not that of `foldersOf`. The provider's variables are
 * not asked, because a command sets those in passing.
 */
export async function findToolShell(state: State, env: Env, config: GuardConfig): Promise<ToolShell | undefined> {
  if (!isToolShell(env)) return undefined;
  const ofFolder =
    env.CLAUDE_CONFIG_DIR && (await folderLabel(state, join(resolve(env.CLAUDE_CONFIG_DIR), 'projects')));
  const [label, second] = currentLabels([parseObject(env.COFFERDAM_PARENT ?? ''), ofFolder].filter(isLabel), config);
  return { label: second ? undefined : label };
}

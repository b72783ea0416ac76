import { EVENTS, type HookEvent } from './command/events.js';

/**
 * While this very client has the module loaded, the shell ends here and needs no Node. A client started from another's
 * shell inherits both variables, and differs in its process id. Git Bash on Windows gives every parent the id 1.
 */
const UNLESS_LIVE =
  'case "$COFFERDAM_LIVE:$CLAUDE_PID:$PPID" in "$PPID:$PPID:$PPID"|"${CLAUDE_PID:-0}:$CLAUDE_PID:1") exit 0;; esac';
const CRASHED =
  'Cofferdam blocked this, because its hook did not run. Put Node.js 20 or later on PATH, or upgrade Claude Code.';
const TIMEOUT_SECONDS = 60;

function hookFor(event: HookEvent): object {
  // The root comes from the environment: pasted into the line as ${CLAUDE_PLUGIN_ROOT}, its backslashes would be lost.
  const run = `${UNLESS_LIVE}; node "$CLAUDE_PLUGIN_ROOT/hooks/command.cjs" ${event} "$PPID"`;
  // Status 2 blocks on every client, `onFailure` only on current ones. From Stop it would start another request.
  if (event === 'Stop') return { type: 'command', command: `${run} || true`, timeout: TIMEOUT_SECONDS };
  const command = `${run} || { echo '${CRASHED}' >&2; exit 2; }`;
  return {
    type: 'command',
    command,
    timeout: TIMEOUT_SECONDS,
    ...(event !== 'SessionStart' && { onFailure: 'block' }),
  };
}

/** The plugin's hooks/hooks.json. */
export function hooksFile(): object {
  return {
    modules: ['./register.js'],
    hooks: Object.fromEntries(EVENTS.map((event) => [event, [{ hooks: [hookFor(event)] }]])),
  };
}

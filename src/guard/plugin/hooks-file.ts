import { EVENTS, type HookEvent } from './command/events.js';

const CRASHED =
  'Cofferdam blocked this, because its hook did not run. Put Node.js 20 or later on PATH, or upgrade Claude Code.';
const NOT_LOADED =
  'Cofferdam blocked this, because Claude Code did not load its in-process hooks. Run cofferdam install, and start Claude Code again. If this comes back, do so with COFFERDAM_HOOKS=all set.';
const TIMEOUT_SECONDS = 60;

/** The statements of a hook, in the language of one shell. */
interface Shell {
  /**
   * While this very client has the module loaded, the shell ends here and needs no Node. A client started from
   * another's shell inherits both variables, and differs in its process id.
   */
  endIfLive: string;
  /** The root comes from the environment: pasted into the line by the client, its backslashes would be lost. */
  endIfAnswered(event: HookEvent): string;
  complain(message: string): string;
}

/** Git Bash on Windows gives every parent the id 1. */
const SH: Shell = {
  endIfLive:
    'case "$COFFERDAM_LIVE:$CLAUDE_PID:$PPID" in "$PPID:$PPID:$PPID"|"${CLAUDE_PID:-0}:$CLAUDE_PID:1") exit 0;; esac',
  endIfAnswered: (event) => `node "$CLAUDE_PLUGIN_ROOT/hooks/command.cjs" ${event} "$PPID" && exit 0`,
  complain: (message) => `echo "${message}" >&2`,
};

/** It keeps to Windows PowerShell 5.1, which has no `&&`, and like Git Bash does not know its parent. */
const POWERSHELL: Shell = {
  endIfLive: 'if ($env:CLAUDE_PID -and $env:COFFERDAM_LIVE -eq $env:CLAUDE_PID) { exit 0 }',
  endIfAnswered: (event) =>
    `node "$env:CLAUDE_PLUGIN_ROOT/hooks/command.cjs" ${event} 1; if ($LASTEXITCODE -eq 0) { exit 0 }`,
  complain: (message) => `[Console]::Error.WriteLine('${message}')`,
};

/**
 * A hook has one command for every machine, and the client gives it to PowerShell where there is no Git Bash. For
 * PowerShell, `\'` opens a string that hides the sh half, so that half may have no single quote. For sh it is a plain
 * character, and `#` hides the rest.
 */
function commandHook(statementsIn: (shell: Shell) => string[]): object {
  const [sh, powershell] = [SH, POWERSHELL].map((shell) => [shell.endIfLive, ...statementsIn(shell)].join('; '));
  const command = `echo \\' >/dev/null; ${sh} #' >$null; ${powershell}`;
  return { type: 'command', command, timeout: TIMEOUT_SECONDS };
}

function hookFor(event: HookEvent): object {
  // Status 2 blocks on every client, `onFailure` only on current ones. From Stop it would start another request.
  if (event === 'Stop') return commandHook((shell) => [shell.endIfAnswered(event), 'exit 0']);
  return {
    ...commandHook((shell) => [shell.endIfAnswered(event), shell.complain(CRASHED), 'exit 2']),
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

/**
 * For a client that is known to have in-process hooks. A command hook costs each tool call a shell, and no tool runs
 * without a prompt. So it is enough to refuse prompts and summaries whenever the module turns out not to be loaded.
 */
export function inProcessHooksFile(): object {
  const hook = commandHook((shell) => [shell.complain(NOT_LOADED), 'exit 2']);
  const refusal = [{ hooks: [{ ...hook, onFailure: 'block' }] }];
  return { modules: ['./register.js'], hooks: { UserPromptSubmit: refusal, PreCompact: refusal } };
}

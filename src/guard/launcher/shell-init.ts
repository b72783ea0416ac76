// A shell function that sends plain `claude` through `cofferdam run`.
import { shellQuote } from '../../base/text.js';

const posix = (words: readonly string[]): string => `unalias claude 2>/dev/null || true
function claude {
  ${words.map((word) => (word.startsWith('=') ? `'${word}'` : shellQuote(word))).join(' ')} "$@"
}`;

const fish = (words: readonly string[]): string => `function claude --description 'Claude Code, through cofferdam run'
    ${words.map((word) => `'${word.replace(/[\\']/g, '\\$&')}'`).join(' ')} $argv
end`;

/**
 * PowerShell takes curly quotes as quotes too, and gives a native program its input only when it is piped on. It hands
 * a function `Read,Grep` as a list, where a program would get one word.
 */
function powershell(words: readonly string[]): string {
  const call = `& ${words.map((word) => `'${word.replace(/['\u2018-\u201b]/g, '$&$&')}'`).join(' ')} @words`;
  return `Remove-Item Alias:claude -Force -ErrorAction Ignore
function global:claude {
  $words = @($args | ForEach-Object { $_ -join ',' })
  if ($MyInvocation.ExpectingInput) { $input | ${call} } else { ${call} }
}`;
}

const SHELLS = { bash: posix, zsh: posix, fish, powershell, pwsh: powershell } as const;
export type Shell = keyof typeof SHELLS;

export function isShell(name: string): name is Shell {
  return Object.hasOwn(SHELLS, name);
}

/** `command` is the whole command line up to the client's own arguments. */
export function shellFunction(shell: Shell, command: readonly string[]): string {
  const note = '# Sends `claude` in this shell through `cofferdam run`. IDEs and the desktop app get the plugin only.';
  return `${note}\n${SHELLS[shell](command)}\n`;
}

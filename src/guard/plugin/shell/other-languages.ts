// PowerShell, zsh's own syntax and the script after `python -c` are no Bash, and name paths all the same. Refusing them
// would stop honest work, and passing them would fail open. So they are cut at punctuation, with no grammar.
import { CHANGES_FOLDER, type ShellScope } from './scope.js';
import { emptyCommand, type SimpleCommand, scopeAfter } from './simple-command.js';
import { expandLoosely, type ShellWord } from './words.js';

const WORD = /(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|\$\{[^}]*\}|[^\s;&|()<>`"'\\])+/;
const SEPARATOR = /[;&|()\n`]/;
const TOKEN = new RegExp(`(${WORD.source})|(${SEPARATOR.source})|>+`, 'gs');

const FOLDER_CMDLETS: [cmdlet: RegExp, inBash: string][] = [
  [/^(Set-Location|sl|chdir|cd)$/i, 'cd'],
  [/^Push-Location$/i, 'pushd'],
  [/^Pop-Location$/i, 'popd'],
];
const PATH_PARAMETER = /^-(Literal)?Path$/i;

/** Adds a word, with PowerShell's ways to change the folder spelled as in Bash. */
function addWord({ words }: SimpleCommand, word: ShellWord): void {
  const [program] = words;
  const inBash = program ? undefined : FOLDER_CMDLETS.find(([cmdlet]) => cmdlet.test(word.value))?.[1];
  if (program && CHANGES_FOLDER.test(program.value) && PATH_PARAMETER.test(word.value)) return;
  words.push({ ...word, value: inBash ?? word.value });
}

export function readOtherLanguage(source: string, scope: ShellScope): SimpleCommand[] {
  let command = emptyCommand(scope);
  const commands = [command];
  let followsArrow = false;
  for (const [, word, separator] of source.matchAll(TOKEN)) {
    if (separator) {
      command = { ...emptyCommand(scopeAfter(command)), isPiped: separator === '|' && command.words.length > 0 };
      commands.push(command);
    } else if (word) {
      const expanded = expandLoosely(word, command.scope.variables);
      if (followsArrow) command.outputs.push(expanded);
      else addWord(command, expanded);
    }
    followsArrow = !word && !separator;
  }
  return commands;
}

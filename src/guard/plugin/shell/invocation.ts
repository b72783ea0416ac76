// The program that a command really runs, and the folder that it runs in.
import { nameOf } from '../../policy/path.js';
import { changeFolder, type ShellScope } from './scope.js';
import type { SimpleCommand } from './simple-command.js';
import type { ShellWord } from './words.js';

export interface Invocation {
  /** Without its folder. For git it has the subcommand: `git status`. */
  program: string;
  args: ShellWord[];
  /** After `git -C DIR`, the scope is in that folder. */
  scope: ShellScope;
}

const WRAPPER = /^(builtin|command|env|exec|nice|nohup|sudo|time|timeout|xargs)$/;
const WRAPPER_ARGUMENT = /^(-|\d|\w+=|\{\}$)/;

function withoutWrappers(words: readonly ShellWord[]): readonly ShellWord[] {
  if (!WRAPPER.test(words[0]?.value ?? '')) return words;
  const start = words.findIndex(({ value }) => !WRAPPER.test(value) && !WRAPPER_ARGUMENT.test(value));
  return start < 0 ? words : words.slice(start);
}

export function invocationOf({ words, scope }: SimpleCommand): Invocation {
  const [first, ...args] = withoutWrappers(words);
  const program = nameOf(first?.value ?? '');
  if (program !== 'git') return { program, args, scope };
  let inFolder = scope;
  while (args[0]?.value.startsWith('-')) {
    const option = args.shift()?.value ?? '';
    const value = /^(-[Cc]|--git-dir|--work-tree)$/.test(option) ? args.shift()?.value : undefined;
    if (option === '-C' && value) inFolder = changeFolder(inFolder, 'cd', [value]);
  }
  return { program: `git ${args.shift()?.value ?? ''}`, args, scope: inFolder };
}

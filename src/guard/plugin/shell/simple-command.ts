import { CHANGES_FOLDER, changeFolder, type ShellScope } from './scope.js';
import type { ShellWord } from './words.js';

/** One program with its arguments and redirections, and the scope that it runs in. */
export interface SimpleCommand {
  scope: ShellScope;
  /** The program, then its arguments. */
  words: ShellWord[];
  /** Words that go to no program directly: what is assigned, looped over or compared. */
  values: ShellWord[];
  /** The targets of `<`. */
  inputs: ShellWord[];
  /** The targets of `>`. */
  outputs: ShellWord[];
  hereDocuments: string[];
  /** It reads what the command before it prints. */
  isPiped: boolean;
}

export function emptyCommand(scope: ShellScope): SimpleCommand {
  return { scope, words: [], values: [], inputs: [], outputs: [], hereDocuments: [], isPiped: false };
}

export function scopeAfter({ scope, words }: SimpleCommand): ShellScope {
  const values = words.map(({ value }) => value);
  const [program = '', ...args] = /^(builtin|command)$/.test(values[0] ?? '') ? values.slice(1) : values;
  return CHANGES_FOLDER.test(program) ? changeFolder(scope, program, args) : scope;
}

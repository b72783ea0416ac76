// The paths that a shell command may read or write. This is meant for accidents: a program can open what it never names.
import { folderOf, isAbsolute, resolvePath } from '../../policy/path.js';
import { readBash } from './bash.js';
import { type Walk, walkOf } from './folder-walks.js';
import { type Invocation, invocationOf } from './invocation.js';
import type { Descent, NamedPath } from './named-path.js';
import { readOtherLanguage } from './other-languages.js';
import { CHANGES_FOLDER, type ShellScope } from './scope.js';
import { type SimpleCommand, scopeAfter } from './simple-command.js';
import type { ShellWord } from './words.js';

/** What holds for all the commands of one script. */
interface ScriptTraits {
  /** One command may read what another lists. */
  passesNamesOn: boolean;
  /** Every command only saves or commits text, so a here-document may talk about any path. */
  onlySavesText: boolean;
  /** How many scripts this one is quoted in. */
  depth: number;
}

/** These show names and sizes, or change files, and print nothing that is in one. */
const PRINTS_NO_CONTENT =
  /^(\[|cd|chmod|du|echo|find|ls|mkdir|printf|pushd|realpath|rm|rmdir|stat|test|touch|tree|wc)$/;
/** These save or pass on a text that they are given, and open nothing that it names. */
const TAKES_TEXT = /^(cat|tee|git|gh)$/;
const DESCRIBES_ONLY = /^(\[|du|realpath|stat|test)$/;
/** These print nothing that is in a file of the working folder. */
const GIT_LISTS =
  /^git (add|branch|checkout|commit|config|fetch|init|log|ls-files|pull|push|remote|restore|rev-parse|rm|status|switch|tag)$/;
/** What may stand in front of a path: `--file=`, `-I`, curl's `@` and `name=@`, or git's `HEAD:`. */
const PATH_PREFIX = /^([\w-]+=|-[a-zA-Z](?=[/~.]))?(@|file:\/\/|[\w~^.-]{2,}:(?!\/\/))?/;
/** As in a container's `-v DIR:/data`, or a search path. */
const PATH_LIST = /^\S{2,}:[/~](?!\/)/;
const TAKES_NAMES = /\b(xargs|read)\b/;
/** PowerShell pipes files and not their names, so these open what the command before them lists. */
const OPENS_PIPED_FILES = /^(Select-String|sls|Get-Content|gc|Copy-Item|Compress-Archive|ForEach-Object|%)$/i;
const FIND_ACTION = /^-(exec|ok)/;
const SUBSTITUTION = /\$\(|`|<\(/;
const MESSAGE_OPTION = /^(-a?m|-[bt]|--(message|body|title|notes))$/;
const FILTER_OPTION = /^(-g|-i?(name|path)|--(exclude(-dir)?|ignore(-dir)?|include|i?glob))$/;
const MAX_DEPTH = 3;

const programOf = ({ words }: SimpleCommand): string => words[0]?.value ?? '';

/** The words that may name a file: not a commit message, a search's pattern or what it is to leave out. */
function operandsOf({ words }: SimpleCommand, program: string, walk: Walk | undefined): ShellWord[] {
  const isMessage = (previous: ShellWord | undefined): boolean =>
    /^(git |gh$)/.test(program) && MESSAGE_OPTION.test(previous?.text ?? '');
  const isProgram = (word: ShellWord, index: number): boolean => index === 0 && /^[\w[.-]+$/.test(word.value);
  return words.filter((word, index) => {
    const previous = words[index - 1];
    const isGitFolder = program.startsWith('git ') && previous?.value === '-C';
    const isFilter =
      walk && (FILTER_OPTION.test(previous?.value ?? '') || FILTER_OPTION.test(word.value.replace(/=.*/s, '')));
    return word !== walk?.pattern && !isFilter && !isMessage(previous) && !isProgram(word, index) && !isGitFolder;
  });
}

function resolveIn({ folders, home }: ShellScope, value: string): string[] {
  const path = value.replace(PATH_PREFIX, '');
  const paths = PATH_LIST.test(path) ? [path, ...path.split(':')] : [path];
  return paths.filter(Boolean).flatMap((each) => folders.map((folder) => resolvePath(each, folder, home)));
}

function pathsLeadingUp(words: readonly ShellWord[], { folders, home }: ShellScope): NamedPath[] {
  const typed = words
    .map(({ value }) => value.replace(/^~(?=\/)/, () => home))
    .filter((value) => /(^|\/)\.\.\//.test(value));
  return typed
    .flatMap((path) => (isAbsolute(path) ? [path] : folders.map((folder) => `${folder}/${path}`)))
    .map((untidied) => ({ path: resolvePath(untidied, '/', home), untidied, reads: false, writes: false }));
}

function walkedPaths({ starts, pattern: _, ...walk }: Walk, scope: ShellScope, traits: ScriptTraits): NamedPath[] {
  const gives = traits.passesNamesOn ? 'content' : walk.gives;
  const skips = walk.skips?.flatMap((skip) => (skip.includes('/') ? resolveIn(scope, skip) : [skip]));
  const descent: Descent = { ...walk, gives, skips, from: scope.folders };
  const paths = starts.flatMap((start) => resolveIn(scope, start));
  return paths.map((path) => ({ path, reads: gives === 'content', writes: false, descent }));
}

/** The paths that a command enters, lists or changes without printing what is in a file. */
function pathsTouched(command: SimpleCommand, { program, args, scope }: Invocation, operands: string[]): string[] {
  if (CHANGES_FOLDER.test(program)) return [...scopeAfter(command).folders];
  if (/^(echo|printf)$/.test(program)) return [];
  const listsOnlyItself = program === 'ls' && args.some(({ value }) => /^-[a-zA-Z]*d/.test(value));
  // These tell no more of a folder than a listing of its parent does.
  return DESCRIBES_ONLY.test(program) || listsOnlyItself ? operands.map(folderOf) : [...operands, ...scope.folders];
}

function pathsInCommand(command: SimpleCommand, traits: ScriptTraits): NamedPath[] {
  const { inputs, outputs, values, hereDocuments } = command;
  const invocation = invocationOf(command);
  const { program, args, scope } = invocation;
  const resolve = (words: ShellWord[], at: ShellScope): string[] => words.flatMap(({ value }) => resolveIn(at, value));

  const walk = walkOf(program, args, command.isPiped || inputs.length + hereDocuments.length > 0);
  const walked = walk ? walkedPaths(walk, scope, traits) : [];
  const operands = operandsOf(command, program, walk).filter(({ value }) => !walk?.starts.includes(value));
  const printsNoContent = PRINTS_NO_CONTENT.test(program) && !traits.passesNamesOn;
  const readsOperands = !CHANGES_FOLDER.test(program) && !printsNoContent;
  const read = [...resolve([...values, ...inputs], command.scope), ...(readsOperands ? resolve(operands, scope) : [])];
  const movedTo = scope === command.scope ? [] : scope.folders;
  const touched = readsOperands ? movedTo : pathsTouched(command, invocation, resolve(operands, scope));
  const showsPatches = args.some(({ value }) => /^(-[puv]|--patch|--verbose)$/.test(value));
  const readByGit = GIT_LISTS.test(program) && !showsPatches ? [] : movedTo;

  // A quoted script, as after `sh -c` or `python -c`, names paths of its own.
  const quoted = [...values, ...inputs, ...(readsOperands ? operands : [])]
    .filter(({ text, value }) => /[\s(]/.test(text) && /[\s(]/.test(value))
    .map(({ value }) => value);
  const scripts = traits.depth < MAX_DEPTH ? [...quoted, ...(traits.onlySavesText ? [] : hereDocuments)] : [];
  return [
    // A refusal names the first, and git's own words are among the operands.
    ...[...readByGit, ...read].map((path) => ({ path, reads: true, writes: true })),
    ...resolve(outputs, command.scope).map((path) => ({ path, reads: false, writes: true })),
    ...touched.map((path) => ({ path, reads: false, writes: false })),
    ...walked,
    ...pathsLeadingUp([...(readsOperands ? operandsOf(command, program, walk) : []), ...inputs, ...outputs], scope),
    ...scripts.flatMap((script) => pathsInScript(script, command.scope, 'bash', traits)),
  ];
}

function savesText(command: SimpleCommand): boolean {
  const program = programOf(command);
  if (command.words.some(({ value }) => FIND_ACTION.test(value))) return false;
  return program === '' ? command.values.length === 0 : TAKES_TEXT.test(program) || PRINTS_NO_CONTENT.test(program);
}

function takesNames({ words, isPiped }: SimpleCommand): boolean {
  if (isPiped && OPENS_PIPED_FILES.test(words[0]?.value ?? '')) return true;
  return words.some(({ value }) => TAKES_NAMES.test(value) || FIND_ACTION.test(value));
}

/** `outer` is of the script that quotes this one. */
export function pathsInScript(
  source: string,
  scope: ShellScope,
  language: 'bash' | 'other',
  outer?: ScriptTraits,
): NamedPath[] {
  const bash = language === 'bash' ? readBash(source, scope) : undefined;
  const isParsed = bash !== undefined && !bash.hasErrors;
  const commands = [...(bash?.commands ?? []), ...(isParsed ? [] : readOtherLanguage(source, scope))];
  const substitutes = isParsed ? bash.substitutes : SUBSTITUTION.test(source);
  const traits: ScriptTraits = {
    passesNamesOn: outer?.passesNamesOn || substitutes || commands.some(takesNames),
    onlySavesText: commands.every(savesText),
    depth: outer ? outer.depth + 1 : 0,
  };
  return commands.flatMap((command) => pathsInCommand(command, traits));
}

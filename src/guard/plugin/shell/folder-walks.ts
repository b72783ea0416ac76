// The programs that go through whole folders, and so reach files that their command never names.
import type { Descent } from './named-path.js';
import { readArguments } from './options.js';
import type { ShellWord } from './words.js';

export interface Walk extends Omit<Descent, 'from'> {
  /** The files and folders that it goes through, as typed. */
  starts: string[];
  /** A search's pattern, which is no path whatever it looks like. */
  pattern?: ShellWord;
}

type WalkReader = (args: readonly ShellWord[], hasInput: boolean) => Walk | undefined;

const GREP_VALUE =
  /^([ABCDdefm]|regexp|file|include|exclude(-dir|-from)?|(after-|before-)?context|max-count|directories|devices|label|binary-files)$/;
const RIPGREP_VALUE =
  /^([ABCEMTdefgjmrt]|regexp|file|i?glob|type(-not|-add)?|(after-|before-)?context|max-(count|depth|columns|filesize)|replace|threads|encoding|sortr?|colors?|ignore-file|engine|pre)$/;
const PLAIN_TEXT = /^[\w -]+$/;

const valuesOf = (words: readonly ShellWord[]): string[] => words.map(({ value }) => value);
const orHere = (starts: string[]): string[] => (starts.length > 0 ? starts : ['.']);
const depthOf = (value: string | undefined): number | undefined =>
  /^\d+$/.test(value ?? '') ? Number(value) : undefined;
/** The folder that a glob leaves out whole, without the wildcards that stand for "anywhere" and "all in it". */
const folderIn = (glob: string): string => glob.replace(/^\*+\/|\/\**$/g, '');

const grep: WalkReader = (args) => {
  const { operands, has, valuesOf: option } = readArguments(args, GREP_VALUE);
  const pattern = has('e', 'regexp', 'f', 'file') ? undefined : operands.shift();
  const recurses =
    has('r', 'R', 'recursive', 'dereference-recursive') || option('d', 'directories').includes('recurse');
  if (!recurses) return { gives: 'content', starts: [], pattern };
  const printsOtherFiles = has('v', 'invert-match', 'L', 'files-without-match');
  return {
    gives: 'content',
    starts: orHere(valuesOf(operands)),
    pattern,
    // It compares a folder's own name only, so a path here leaves nothing out.
    skips: option('exclude-dir').filter((name) => !name.includes('/')),
    // After an `--exclude` in first place, grep also opens the files that match neither.
    onlyNames: has('include') && !has('exclude') ? option('include') : undefined,
    onlyHolding: !printsOtherFiles && PLAIN_TEXT.test(pattern?.value ?? '') ? pattern?.value : undefined,
  };
};

const ripgrep: WalkReader = (args, hasInput) => {
  const { operands, has, valuesOf: option } = readArguments(args, RIPGREP_VALUE);
  if (has('version', 'help', 'type-list')) return undefined;
  const pattern = has('e', 'regexp', 'f', 'file', 'files') ? undefined : operands.shift();
  const globs = option('g', 'glob', 'iglob');
  const wanted = globs.filter((glob) => !glob.startsWith('!'));
  return {
    gives: has('files') ? 'names' : 'content',
    starts: hasInput && !has('files') ? valuesOf(operands) : orHere(valuesOf(operands)),
    pattern,
    skips: globs.filter((glob) => glob.startsWith('!')).map((glob) => folderIn(glob.slice(1))),
    depth: depthOf(option('d', 'max-depth').at(-1)),
    onlyNames: wanted.length > 0 && !wanted.some((glob) => glob.includes('/')) ? wanted : undefined,
    onlyHolding:
      !has('v', 'invert-match', 'passthru') && PLAIN_TEXT.test(pattern?.value ?? '') ? pattern?.value : undefined,
  };
};

const gitGrep: WalkReader = (args) => {
  const { operands, has } = readArguments(args, GREP_VALUE);
  const pattern = has('e', 'f') ? undefined : operands.shift();
  // Before `--`, an operand may be a revision, and then the whole working folder is searched.
  const paths = args.slice(valuesOf(args).indexOf('--') + 1 || args.length);
  return { gives: 'content', starts: orHere(valuesOf(paths)), pattern };
};

const ack: WalkReader = (args, hasInput) => {
  const { operands, valuesOf: option } = readArguments(args, /^([ABCGm]|ignore(-dir)?|depth)$/);
  const [pattern, ...paths] = operands;
  const starts = hasInput ? valuesOf(paths) : orHere(valuesOf(paths));
  return { gives: 'content', starts, pattern, skips: option('ignore-dir', 'ignore') };
};

const find: WalkReader = (args) => {
  const all = valuesOf(args).filter((value) => !/^-[HLP]$/.test(value));
  const expression = all.findIndex((value) => /^[-(!]/.test(value));
  const isSkipped = (at: number): boolean =>
    (/^-(path|name)$/.test(all[at - 1] ?? '') && all[at + 1] === '-prune') ||
    (all[at - 1] === '-path' && /^(!|-not)$/.test(all[at - 2] ?? '') && /\/\*$/.test(all[at] ?? ''));
  return {
    gives: 'names',
    starts: orHere(expression < 0 ? all : all.slice(0, expression)),
    skips: all.filter((_, at) => isSkipped(at)).map(folderIn),
    depth: all.includes('-maxdepth') ? depthOf(all[all.indexOf('-maxdepth') + 1]) : undefined,
  };
};

const fd: WalkReader = (args) => {
  const end = args.findIndex(({ value }) => /^(-[xX]|--exec(-batch)?)$/.test(value));
  const own = end < 0 ? args : args.slice(0, end);
  const { operands, valuesOf: option } = readArguments(own, /^([Edet]|exclude|max-depth|extension|type)$/);
  const [pattern, ...paths] = operands;
  return {
    gives: end < 0 ? 'names' : 'content',
    starts: orHere(valuesOf(paths)),
    pattern,
    skips: option('E', 'exclude'),
  };
};

const ls: WalkReader = (args) => {
  const { operands, has } = readArguments(args, /^[Iw]$/);
  return has('R', 'recursive') ? { gives: 'names', starts: orHere(valuesOf(operands)) } : undefined;
};

/** PowerShell's `Get-ChildItem`. A parameter may be cut short, and has any case. */
const childItems: WalkReader = (args) => {
  const all = valuesOf(args);
  if (!all.some((value) => /^-(s|r|re|rec\w*|depth)$/i.test(value))) return undefined;
  const isValue = (at: number): boolean => /^-(filt\w*|inc\w*|exc\w*|depth|ea|error\w+)$/i.test(all[at - 1] ?? '');
  return { gives: 'names', starts: orHere(all.filter((value, at) => !value.startsWith('-') && !isValue(at))) };
};

/** A copy outside the boundary's folders would be open to anyone. The last operand is where it goes, unless an option says. */
function copy(takesValue: RegExp): WalkReader {
  return (args) => {
    const { operands, has, valuesOf: option } = readArguments(args, takesValue);
    if (!has('r', 'R', 'a', 'recursive', 'archive')) return undefined;
    const sources = option('t', 'target-directory').length > 0 ? operands : operands.slice(0, -1);
    return { gives: 'content', starts: valuesOf(sources), skips: option('exclude').map(folderIn) };
  };
}

const diff: WalkReader = (args) => {
  const { operands, has, valuesOf: option } = readArguments(args, /^([CUx]|exclude)$/);
  return has('r', 'recursive')
    ? { gives: 'content', starts: valuesOf(operands), skips: option('x', 'exclude') }
    : undefined;
};

const tar: WalkReader = (args) => {
  const { operands, has, valuesOf: option } = readArguments(args, /^([Cf]|directory|file|exclude)$/);
  if (!has('c', 'create') && !/^[a-zA-Z]*c[a-zA-Z]*$/.test(args[0]?.value ?? '')) return undefined;
  const folder = option('C', 'directory').at(-1);
  const starts = valuesOf(operands).map((path) => (folder && !/^[/~]/.test(path) ? `${folder}/${path}` : path));
  return { gives: 'content', starts, skips: option('exclude').filter((name) => !name.includes('/')) };
};

const zip: WalkReader = (args) => {
  const { operands, has } = readArguments(args, /^[xi]$/);
  return has('r', 'recurse-paths') ? { gives: 'content', starts: valuesOf(operands.slice(1)) } : undefined;
};

const WALKS: [program: RegExp, read: WalkReader][] = [
  [/^[efu]?grep$/, grep],
  [/^rg$/, ripgrep],
  [/^git grep$/, gitGrep],
  [/^(ag|ack)$/, ack],
  [/^(find|bfs)$/, find],
  [/^fd(find)?$/, fd],
  [/^ls$/, ls],
  [/^(Get-ChildItem|gci|dir)$/i, childItems],
  [/^cp$/, copy(/^(t|target-directory)$/)],
  [/^(scp|rsync)$/, copy(/^(e|exclude|include)$/)],
  [/^diff$/, diff],
  [/^tar$/, tar],
  [/^zip$/, zip],
];

/** With `hasInput`, the program reads a pipe or a redirection. */
export function walkOf(program: string, args: readonly ShellWord[], hasInput: boolean): Walk | undefined {
  return WALKS.find(([name]) => name.test(program))?.[1](args, hasInput);
}

// The paths that a tool call names. This reads a shell command as far as an accident needs, and is no shell parser.
import { isObject, stringIn } from '../../base/json.js';
import { resolvePath } from '../../boundary/path.js';
import type { Surroundings } from '../guard.js';

export interface Named {
  /** Absolute, and perhaps with wildcards. */
  path: string;
  reads: boolean;
  writes: boolean;
}

/** These show names and sizes, or change files, and print nothing that is in one. */
const NO_CONTENT = /^(\[|cd|chmod|du|echo|find|ls|mkdir|printf|pushd|realpath|rm|rmdir|stat|test|touch|tree|wc)$/;
/** With one of these in it, a command may read what another part of it lists. */
const HANDS_ON = /\$\(|`|<\(|\bxargs\b|\bread\b|\s-(exec|ok)/;
const SEARCHES_CWD = /^(rg|ag|ack|[ef]?grep)$/;
const TOKEN = /(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|\$\{[^}]*\}|[^\s;&|()<>`"'\\])+|>+|[;&|()\n`]/gs;
const MAX_NESTING = 2;
const RUNS_COMMAND = /\$\(|`/;
const HERE_DOCUMENT = /<<-?\s*(['"]?)(\w+)\1([^\n]*)\n(?:(.*?)\n)??\t*\2(?=\n|$)/gs;
/** These save or pass on a text that they are given, and open nothing that it names. */
const TAKES_TEXT = /^(cat|tee|git|gh)$/;
const MESSAGE_OPTION = /^(-a?m|-[bt]|--(message|body|title|notes))$/;

function unquote(word: string, { env, state }: Surroundings): string {
  const values: Record<string, string | undefined> = {
    ...env,
    HOME: state.home,
    CLAUDE_CONFIG_DIR: state.clientFolder,
  };
  return word
    .replace(
      /\$\{(\w+)(?::?-([^}]*))?\}|\$(?:env:)?(\w+)/g,
      (all, braced, fallback, bare) => values[braced ?? bare] ?? fallback ?? all,
    )
    .replace(/\\([\s'"()$])|['"]/g, '$1');
}

function simpleCommands(command: string): string[][] {
  const commands: string[][] = [[]];
  for (const [token] of command.matchAll(TOKEN)) {
    if (/^[;&|()\n`]$/.test(token)) commands.push([]);
    else commands.at(-1)?.push(token);
  }
  return commands;
}

/** A here-document that is only saved or committed may talk about any path. One that may be run is kept. */
function withoutSavedText(command: string): string {
  const bare = command.replace(HERE_DOCUMENT, (all, quote, _, rest, body = '') =>
    quote || !RUNS_COMMAND.test(body) ? rest : all,
  );
  const onlySaves = ([verb]: string[]): boolean => !verb || TAKES_TEXT.test(verb) || NO_CONTENT.test(verb);
  return simpleCommands(bare).every(onlySaves) && !/\s-(exec|ok)/.test(bare) ? bare : command;
}

/** A commit message, or a search for the words `~/.claude`, which the quotes keep from being a path. */
function isText(verb: string, token: string, before: string): boolean {
  if (RUNS_COMMAND.test(token) && !token.startsWith("'")) return false;
  return /^(git|gh)$/.test(verb) ? MESSAGE_OPTION.test(before) : SEARCHES_CWD.test(verb) && /^['"]~/.test(token);
}

function inCommand(command: string, around: Surroundings, depth = 0): Named[] {
  const handsOn = HANDS_ON.test(command);
  const resolve = (word: string): string => resolvePath(word.replace(/^[\w-]+=/, ''), cwd, around.state.home);
  let { cwd } = around;
  return simpleCommands(command).flatMap((tokens) => {
    const words = tokens.map((token) => unquote(token, around));
    const [verb = '', target = '~'] = words;
    if (/^(cd|pushd)$/.test(verb)) {
      cwd = resolve(target);
      return [];
    }
    const quiet = NO_CONTENT.test(verb) && !handsOn;
    const named = words.flatMap((word, at): Named[] => {
      if (tokens[at]?.startsWith('>') || word === '') return [];
      if (tokens[at - 1]?.startsWith('>')) return [{ path: resolve(word), reads: false, writes: true }];
      if (quiet || isText(verb, tokens[at] ?? '', tokens[at - 1] ?? '')) return [];
      // A quoted script, as after `sh -c` or `python -c`, names paths of its own.
      const script = depth < MAX_NESTING && /[\s(]/.test(word) ? (tokens[at] ?? '').replace(/^['"]|['"]$/g, '') : '';
      return [
        { path: resolve(word), reads: true, writes: true },
        ...(script ? inCommand(script, { ...around, cwd }, depth + 1) : []),
      ];
    });
    const searchesCwd = SEARCHES_CWD.test(verb) && words.filter((word) => !/^(-|\d+$)/.test(word)).length < 3;
    return searchesCwd ? [...named, { path: cwd, reads: true, writes: false }] : named;
  });
}

export function namedPaths(tool: string, input: unknown, around: Surroundings): Named[] {
  if (tool === 'Glob' || !isObject(input)) return [];
  const command = stringIn(input, 'command');
  if (command !== undefined) return inCommand(withoutSavedText(command), around);
  const writes = !/^(Read|Grep)$/.test(tool);
  const reads = !/^(Write|Edit|MultiEdit)$/.test(tool);
  const given = Object.entries(input).flatMap(([key, value]) => (/(path|file)s?$/i.test(key) ? [value].flat() : []));
  const paths = given.filter((value) => typeof value === 'string');
  if (tool === 'Grep' && paths.length === 0) paths.push('.');
  return paths.map((path) => ({ path: resolvePath(path, around.cwd, around.state.home), reads, writes }));
}

/** The files that a prompt attaches with `@path`, `@"a path"` or `@path#L1-9`. The client drops marks that end a sentence. */
export function mentionedPaths(prompt: string, { cwd, state }: Surroundings): Named[] {
  return [...prompt.matchAll(/(?<=^|\s)@(?:"([^"]+)"|(\S+)\b)/g)].map(([, quoted, bare]) => ({
    path: resolvePath((quoted ?? bare ?? '').replace(/#.*/, ''), cwd, state.home),
    reads: true,
    writes: false,
  }));
}

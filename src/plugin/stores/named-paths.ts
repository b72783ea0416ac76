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
      if (quiet) return [];
      // A quoted script, as after `sh -c` or `python -c`, names paths of its own.
      const script = depth < MAX_NESTING && /[\s(]/.test(word) ? (tokens[at] ?? '').replace(/^['"]|['"]$/g, '') : '';
      return [
        { path: resolve(word), reads: true, writes: true },
        ...(script ? inCommand(script, { ...around, cwd }, depth + 1) : []),
      ];
    });
    const searchesCwd = SEARCHES_CWD.test(verb) && words.filter((word) => !word.startsWith('-')).length < 3;
    return searchesCwd ? [...named, { path: cwd, reads: true, writes: false }] : named;
  });
}

export function namedPaths(tool: string, input: unknown, around: Surroundings): Named[] {
  if (tool === 'Glob' || !isObject(input)) return [];
  const command = stringIn(input, 'command');
  if (command !== undefined) return inCommand(command, around);
  const writes = !/^(Read|Grep)$/.test(tool);
  const reads = !/^(Write|Edit|MultiEdit)$/.test(tool);
  const given = Object.entries(input).flatMap(([key, value]) => (/(path|file)s?$/i.test(key) ? [value].flat() : []));
  const paths = given.filter((value) => typeof value === 'string');
  if (tool === 'Grep' && paths.length === 0) paths.push('.');
  return paths.map((path) => ({ path: resolvePath(path, around.cwd, around.state.home), reads, writes }));
}

// The paths that a tool call or a prompt names.

import { isObject, stringIn } from '../../base/json.js';
import { resolvePath } from '../policy/path.js';
import type { HookContext } from './hook-context.js';
import { pathsInScript } from './shell/command-paths.js';
import { parseGlob } from './shell/glob.js';
import type { Descent, NamedPath } from './shell/named-path.js';
import type { ShellScope } from './shell/scope.js';

const PATH_KEY = /(path|file)s?$/i;
const MCP_PATH_KEY = /(dir|directory|folder|filename|file_name|cwd|root|source|destination)s?$/i;
const LOOKS_LIKE_PATH = /^(file:\/\/|~?\/|\.\.?\/|[a-z]:[\\/])[^\n]{0,4096}$/i;

function startingScope({ env, state, cwd }: HookContext): ShellScope {
  const variables = { ...env, HOME: state.home, CLAUDE_CONFIG_DIR: state.clientFolder, PWD: cwd };
  return { home: state.home, folders: [cwd], variables };
}

/** The arguments that are paths: by their names, and for an MCP tool, whose names we cannot know, by their look too. */
function pathArguments(value: unknown, isMcp: boolean, key = ''): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => pathArguments(item, isMcp, key));
  if (isObject(value)) return Object.entries(value).flatMap(([name, item]) => pathArguments(item, isMcp, name));
  if (typeof value !== 'string' || value === '') return [];
  const isPath = PATH_KEY.test(key) || (isMcp && (MCP_PATH_KEY.test(key) || LOOKS_LIKE_PATH.test(value)));
  return isPath ? [value.startsWith('file://') ? pathOfUrl(value) : value] : [];
}

function pathOfUrl(url: string): string {
  const path = url.replace(/^file:\/\/(localhost)?(\/(?=[a-z]:))?/i, '');
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

function searchedPath(tool: 'Grep' | 'Glob', input: unknown, { cwd, state }: HookContext): NamedPath {
  const folder = resolvePath(stringIn(input, 'path') ?? '.', cwd, state.home);
  const descent: Descent = { gives: 'content', from: [cwd] };
  if (tool === 'Grep') {
    const glob = stringIn(input, 'glob') ?? '';
    const onlyNames = /^[\w*?.-]+$/.test(glob) ? [glob] : undefined;
    return { path: folder, reads: true, writes: false, descent: { ...descent, onlyNames } };
  }
  const pattern = resolvePath(stringIn(input, 'pattern') ?? '*', folder, state.home);
  return { path: parseGlob(pattern)?.folder ?? pattern, reads: false, writes: false, descent };
}

export function namedPaths(tool: string, input: unknown, context: HookContext): NamedPath[] {
  if (!isObject(input)) return [];
  if (tool === 'Grep' || tool === 'Glob') return [searchedPath(tool, input, context)];
  const { cwd, state } = context;
  const command = stringIn(input, 'command');
  const language = tool === 'PowerShell' ? 'other' : 'bash';
  const inCommand = command === undefined ? [] : pathsInScript(command, startingScope(context), language);
  const isMcp = /mcp/i.test(tool);
  const access = {
    reads: !/^(Write|Edit|MultiEdit)$/.test(tool),
    writes: tool !== 'Read',
    // Given a folder, a server may well search it.
    ...(isMcp && { descent: { gives: 'names', from: [cwd] } satisfies Descent }),
  };
  const given = pathArguments({ ...input, command: undefined }, isMcp);
  return [...inCommand, ...given.map((path) => ({ path: resolvePath(path, cwd, state.home), ...access }))];
}

/** The files that a prompt attaches with `@path`, `@"a path"` or `@path#L1-9`. The client drops marks that end a sentence. */
export function mentionedPaths(prompt: string, { cwd, state }: HookContext): NamedPath[] {
  return [...prompt.matchAll(/(?<=^|\s)@(?:"([^"]+)"|(\S+)\b)/g)].map(([, quoted, bare]) => ({
    path: resolvePath((quoted ?? bare ?? '').replace(/#.*/, ''), cwd, state.home),
    reads: true,
    writes: false,
  }));
}

// What the launcher must know of the arguments that it passes on to Claude Code.
import type { Resume } from '../conversations/find.js';

export interface ClientArguments {
  /** All but `--settings`, of which the client would keep only the last. */
  rest: string[];
  settings: string[];
  resume?: Resume;
  fork: boolean;
  print: boolean;
  /** The value of `--output-format`. */
  format?: string | undefined;
  /** The options that turn a user's plugins off. */
  pluginOff: string[];
  /** The value of `--setting-sources`. */
  sources?: string[];
}

/** These start no conversation, and some take no option before them. */
const COMMANDS = new Set(
  `accept-program attach auth auto-mode doctor gateway import install kill logs mcp plugin plugins purge respawn rm
  setup-token stop ultrareview update upgrade`.split(/\s+/),
);
/** These change what every boundary shares. */
const SHARED_COMMANDS = new Set(['install', 'plugin', 'plugins', 'update', 'upgrade']);
/** These start conversations, and must come first. */
const SESSION_COMMANDS = new Set(['agents']);
/** Their value is free text, which may look like an option. */
const TEXT_OPTIONS = new Set([
  '--append-system-prompt',
  '--system-prompt',
  '--name',
  '-n',
  '--agents',
  '--json-schema',
]);
const PLUGIN_OFF = new Set(['--bare', '--safe-mode', '--restricted']);
const SESSION_ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

export type CommandKind = 'shared' | 'other' | 'session' | undefined;

/** Undefined when the arguments are those of a conversation. */
export function commandKind([first = '']: readonly string[]): CommandKind {
  if (SHARED_COMMANDS.has(first) || ['-v', '--version', '-h', '--help'].includes(first)) return 'shared';
  if (COMMANDS.has(first)) return 'other';
  return SESSION_COMMANDS.has(first) ? 'session' : undefined;
}

/** `--resume=ID` and `-rID` give one option with its value, and `-pc` gives two with none. */
function optionsIn(word: string): [name: string, value?: string][] {
  const long = /^(--[^=]+)=(.*)$/s.exec(word);
  if (long?.[1]) return [[long[1], long[2]]];
  const [, flags, resume, value] = /^-([pc]*)(?:(r)(.+)?)?$/s.exec(word) ?? [];
  if (flags === undefined) return [[word]];
  const options = [...flags].map((flag): [string, string?] => [`-${flag}`]);
  return resume ? [...options, ['-r', value]] : options;
}

export function readClientArguments(words: readonly string[]): ClientArguments {
  const found: ClientArguments = { rest: [], settings: [], fork: false, print: false, pluginOff: [] };
  const queue = [...words];
  for (let word = queue.shift(); word !== undefined; word = queue.shift()) {
    if (word === '--' || TEXT_OPTIONS.has(word)) {
      found.rest.push(word, ...queue.splice(0, word === '--' ? queue.length : 1));
      continue;
    }
    const options = optionsIn(word);
    if (options[0]?.[0] === '--settings') found.settings.push(options[0][1] ?? queue.shift() ?? '');
    else found.rest.push(word);
    const following = queue[0]?.startsWith('-') ? undefined : queue[0];
    for (const [name, value = following] of options) noteOption(found, name, value);
  }
  return found;
}

function noteOption(found: ClientArguments, name: string, value: string | undefined): void {
  if (name === '-r' || name === '--resume') {
    const named = value !== undefined && (SESSION_ID.test(value.trim()) || /\.jsonl$|[\\/]/.test(value));
    found.resume = named ? { kind: 'named', value: value.trim() } : { kind: 'search', title: value };
  } else if (name === '-c' || name === '--continue') found.resume ??= { kind: 'latest' };
  else if (name === '--from-pr') found.resume ??= { kind: 'search' };
  else if (name === '--fork-session') found.fork = true;
  else if (name === '-p' || name === '--print') found.print = true;
  else if (name === '--output-format') found.format = value;
  else if (PLUGIN_OFF.has(name)) found.pluginOff.push(name);
  else if (name === '--setting-sources') {
    found.sources = (value ?? '').split(',').map((source) => source.trim());
    if (!found.sources.includes('user')) found.pluginOff.push('--setting-sources without "user"');
  }
}

/** The same arguments, resuming the transcript at `path` instead of `given`. */
export function withResumePath(words: readonly string[], given: string, path: string): string[] {
  return words.map((word, index) => {
    const joined = /^(--resume=|-[pc]*r)(.+)$/s.exec(word);
    if (joined?.[2]?.trim() === given) return `${joined[1]}${path}`;
    return word.trim() === given && /^(--resume|-[pc]*r)$/.test(words[index - 1] ?? '') ? path : word;
  });
}

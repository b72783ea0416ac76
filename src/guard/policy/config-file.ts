// Reads boundaries.json. A mistake in it could open a boundary, so nothing unknown is passed over.
import { type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { CofferdamError } from '../../base/errors.js';
import { type BoundariesFile, type Boundary, identityOf, TAKEN_KINDS, type Takes } from './config.js';
import { isLoopback, listedHost } from './hosts.js';
import { API_KEY, fingerprintOf } from './identity.js';
import { isAbsolute, resolvePath } from './path.js';
import { isProvider, PROVIDERS, type Provider, SWITCHES } from './provider.js';

export const BOUNDARY_NAME = /^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u;

/** dist/schemas/boundaries.schema.json describes each of these. */
export const FILE_KEYS = ['boundaries', 'mode', 'unknownOrigin', 'openConversations', 'sealed', '$schema'] as const;
export const BOUNDARY_KEYS = [
  'provider',
  'env',
  'profiles',
  'apiKeyHashes',
  'paths',
  'sealed',
  'writable',
  'hosts',
  'takes',
  'formerly',
] as const;

class Mistake extends Error {
  constructor(
    readonly at: { offset: number },
    message: string,
  ) {
    super(message);
  }
}

function fields(node: Node, what: string, allowed?: readonly string[]): Map<string, Node> {
  if (node.type !== 'object') throw new Mistake(node, `${what} must be an object.`);
  const found = new Map<string, Node>();
  for (const [key, value] of (node.children ?? []).map((property) => property.children ?? [])) {
    if (!key || !value) continue;
    if (found.has(key.value)) throw new Mistake(key, `"${key.value}" stands twice in ${what}.`);
    if (allowed && !allowed.includes(key.value)) {
      throw new Mistake(key, `"${key.value}" is not a key of ${what}, which takes ${allowed.join(', ')}.`);
    }
    found.set(key.value, value);
  }
  return found;
}

function text(node: Node, what: string): string {
  if (node.type !== 'string' || node.value.trim() === '')
    throw new Mistake(node, `${what} must be a string with text.`);
  // Which letter a byte of an old code page stood for cannot be known, and a wrong guess would leave a folder open.
  if (node.value.includes('\ufffd'))
    throw new Mistake(node, `${what} has a letter that is not UTF-8, as in Windows-1252. Save the file as UTF-8.`);
  return node.value;
}

function items(node: Node | undefined, what: string): Node[] {
  if (node && node.type !== 'array') throw new Mistake(node, `${what} must be a list.`);
  return node?.children ?? [];
}

function choice<Choice extends string>(node: Node | undefined, what: string, choices: Choice[]): Choice | undefined {
  const chosen = choices.find((candidate) => candidate === node?.value);
  if (node && !chosen) throw new Mistake(node, `${what} must be one of ${choices.join(', ')}.`);
  return chosen;
}

function sealedIn(found: Map<string, Node>): { sealed?: boolean } {
  const node = found.get('sealed');
  if (node && node.type !== 'boolean') throw new Mistake(node, '"sealed" must be true or false.');
  return node ? { sealed: node.value } : {};
}

/** True for the same name in other letter case, or with one letter added, dropped, changed or swapped. */
function isSlipFor(typed: string, name: string): boolean {
  const variants = (word: string): string[] => [
    word,
    ...[...word].map((_, at) => word.slice(0, at) + word.slice(at + 1)),
  ];
  const near = new Set(variants(name));
  return typed !== name && variants(typed.toUpperCase()).some((variant) => near.has(variant));
}

function readEnv(node: Node | undefined, provider: Provider): Record<string, string> {
  if (!node) return {};
  const { identity, switch: own } = PROVIDERS[provider];
  const entries = [...fields(node, '"env"')].map(([name, value]): [string, string] => {
    const meant = identity.find((candidate) => isSlipFor(name, candidate));
    if (meant) throw new Mistake(value, `${name} is not a variable that Claude Code reads. Did you mean ${meant}?`);
    if (!/^[A-Za-z_]\w*$/.test(name)) throw new Mistake(value, `"${name}" is not the name of a variable.`);
    const allowed = name === own || (provider === 'bedrock' && name === 'CLAUDE_CODE_USE_MANTLE');
    if (SWITCHES.includes(name) && !allowed)
      throw new Mistake(value, `${name} selects a provider other than ${provider}.`);
    return [name, text(value, name)];
  });
  return Object.fromEntries(entries);
}

function readPath(node: Node, home: string): string {
  // A stray space, or a Windows spelling in a file that is synced to other systems, would leave the folder unguarded.
  const path = text(node, 'A path')
    .trim()
    .replace(/^~\\.*/, (all) => all.replaceAll('\\', '/'));
  if (!isAbsolute(path) && !/^~($|[\\/])/.test(path))
    throw new Mistake(node, `"${path}" must be absolute or begin with ~/.`);
  if (path.includes('*')) throw new Mistake(node, `"${path}" must name a folder, without *. All below it is included.`);
  return resolvePath(path, '/', home);
}

function readHost(node: Node): string {
  const entry = text(node, 'A host').trim();
  const [listed] = listedHost(entry);
  // A URL may hold a password, so it is not quoted.
  if (!listed) throw new Mistake(node, 'A host is written as github.com, github.com:22 or *.example.com, with no URL.');
  if (isLoopback(listed.host) && !listed.port)
    throw new Mistake(node, `"${entry}" is this machine, so it needs a port, as in "${entry}:5432".`);
  return entry;
}

/** The items of a list that only one provider's boundaries may have. */
function itemsFor(only: Provider, provider: Provider, key: string, node: Node | undefined): Node[] {
  if (node && provider !== only) throw new Mistake(node, `"${key}" is only for the provider ${only}.`);
  return items(node, `"${key}"`);
}

function readKeyHash(node: Node): string {
  const hash = text(node, 'The hash of a key').trim().toLowerCase();
  // It may be the key itself, so it is not quoted.
  if (!/^[0-9a-f]{64}$/.test(hash))
    throw new Mistake(node, '"apiKeyHashes" takes the SHA-256 of each key, as 64 hex digits, and never the key.');
  return hash;
}

function readTakes(node: Node): Takes {
  const lists = [...fields(node, '"takes"', TAKEN_KINDS)].map(([kind, list]) => [
    kind,
    items(list, `"${kind}"`).map((item) => text(item, 'A name or pattern').trim()),
  ]);
  return Object.fromEntries(lists);
}

async function readBoundary(name: string, node: Node, source: string, home: string): Promise<Boundary> {
  if (!BOUNDARY_NAME.test(name)) throw new Mistake(node, `"${name}" must be 1 to 64 letters, digits, dots, - or _.`);
  const found = fields(node, `boundary "${name}"`, BOUNDARY_KEYS);
  const provider = choice(found.get('provider'), '"provider"', Object.keys(PROVIDERS).filter(isProvider));
  if (!provider) throw new Mistake(node, `Boundary "${name}" needs a "provider".`);
  const profiles = itemsFor('bedrock', provider, 'profiles', found.get('profiles')).map((item) =>
    text(item, 'A profile').trim(),
  );
  const apiKeyHashes = itemsFor('anthropic', provider, 'apiKeyHashes', found.get('apiKeyHashes')).map(readKeyHash);
  const env = { ...(profiles[0] && { AWS_PROFILE: profiles[0] }), ...readEnv(found.get('env'), provider) };
  const identity = identityOf({ provider, env });
  const { enclosed, identity: variables } = PROVIDERS[provider];
  const providersOwn = name === provider && enclosed && identity.length === 0;
  if (name === 'open' || (isProvider(name) && !providersOwn)) {
    throw new Mistake(node, `"${name}" is a reserved name. Choose another for this boundary.`);
  }
  if (identity.length === 0 && apiKeyHashes.length === 0 && !enclosed) {
    const orKey = provider === 'anthropic' ? ' or "apiKeyHashes",' : '';
    throw new Mistake(
      node,
      `Boundary "${name}" needs ${variables.join(' or ')} in its "env",${orKey} to tell it from open use.`,
    );
  }
  const withKeys = apiKeyHashes.map((hash): [string, string][] => [...identity, [API_KEY, hash]]);
  const identities = withKeys.length > 0 ? withKeys : [identity];
  const endpoints = providersOwn ? [] : await Promise.all(identities.map((each) => fingerprintOf(provider, each)));
  const takes = found.get('takes');
  const writable = items(found.get('writable'), '"writable"').map((item) => readPath(item, home));
  const hosts = items(found.get('hosts'), '"hosts"').map(readHost);
  return {
    name,
    provider,
    env,
    ...(profiles.length > 0 && { profiles }),
    ...(apiKeyHashes.length > 0 && { apiKeyHashes }),
    paths: items(found.get('paths'), '"paths"').map((item) => readPath(item, home)),
    ...sealedIn(found),
    ...(writable.length > 0 && { writable }),
    ...(hosts.length > 0 && { hosts }),
    ...(takes && { takes: readTakes(takes) }),
    formerly: items(found.get('formerly'), '"formerly"').map((item) => text(item, 'An earlier name')),
    fingerprint: endpoints[0],
    endpoints,
    source,
  };
}

async function readFile(content: string, source: string, home: string): Promise<BoundariesFile> {
  if (content.includes('\0'))
    throw new Mistake({ offset: 0 }, 'This has zero bytes, like UTF-16 with no byte order mark. Save it as UTF-8.');
  const errors: ParseError[] = [];
  const root = parseTree(content, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (error || !root) {
    const cause = error
      ? printParseErrorCode(error.error)
          .replace(/\B[A-Z]/g, ' $&')
          .toLowerCase()
      : 'it is empty';
    throw new Mistake(error ?? { offset: 0 }, `This is not valid JSON: ${cause}.`);
  }
  const found = fields(root, 'the file', FILE_KEYS);
  const listed = found.get('boundaries');
  const boundaries: Boundary[] = [];
  for (const [name, node] of listed ? fields(listed, '"boundaries"') : []) {
    boundaries.push(await readBoundary(name, node, source, home));
  }
  return {
    boundaries,
    mode: choice(found.get('mode'), '"mode"', ['block', 'warn']),
    unknownOrigin: choice(found.get('unknownOrigin'), '"unknownOrigin"', ['allow', 'block']),
    openConversations: choice(found.get('openConversations'), '"openConversations"', ['ask', 'block']),
    ...sealedIn(found),
  };
}

/** Takes JSON with comments and trailing commas. `home` is what `~` stands for. */
export async function parseBoundariesFile(content: string, source: string, home: string): Promise<BoundariesFile> {
  try {
    return await readFile(content, source, home);
  } catch (error) {
    // The parser recurses, and so runs out of stack.
    if (error instanceof RangeError)
      throw new CofferdamError(`${source} is nested too deeply to read.`, 'Check that it is the right file.');
    if (!(error instanceof Mistake)) throw error;
    const line = content.slice(0, error.at.offset).split(/\r\n?|\n/).length;
    throw new CofferdamError(`${source}, line ${line}: ${error.message}`, 'Mend that line, and try again.');
  }
}

// Reads boundaries.json. A mistake in it could open a boundary, so nothing unknown is passed over.
import { type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { CofferdamError } from '../base/errors.js';
import { type Boundary, type ConfigFile, identityOf } from './config.js';
import { shortHash } from './hash.js';
import { isAbsolute, resolvePath } from './path.js';
import { isProvider, PROVIDERS, type Provider, SWITCHES } from './provider.js';

export const BOUNDARY_NAME = /^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u;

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

async function readBoundary(name: string, node: Node, source: string, home: string): Promise<Boundary> {
  if (!BOUNDARY_NAME.test(name)) throw new Mistake(node, `"${name}" must be 1 to 64 letters, digits, dots, - or _.`);
  const found = fields(node, `boundary "${name}"`, ['provider', 'env', 'paths', 'formerly']);
  const provider = choice(found.get('provider'), '"provider"', Object.keys(PROVIDERS).filter(isProvider));
  if (!provider) throw new Mistake(node, `Boundary "${name}" needs a "provider".`);
  const env = readEnv(found.get('env'), provider);
  const identity = identityOf({ provider, env });
  const { enclosed, identity: variables } = PROVIDERS[provider];
  const providersOwn = name === provider && enclosed && identity.length === 0;
  if (name === 'open' || (isProvider(name) && !providersOwn)) {
    throw new Mistake(node, `"${name}" is a reserved name. Choose another for this boundary.`);
  }
  if (identity.length === 0 && !enclosed) {
    throw new Mistake(
      node,
      `Boundary "${name}" needs ${variables.join(' or ')} in its "env", to tell it from open use.`,
    );
  }
  return {
    name,
    provider,
    env,
    paths: items(found.get('paths'), '"paths"').map((item) => readPath(item, home)),
    formerly: items(found.get('formerly'), '"formerly"').map((item) => text(item, 'An earlier name')),
    fingerprint: providersOwn ? undefined : await shortHash(JSON.stringify([provider, identity])),
    source,
  };
}

async function readFile(content: string, source: string, home: string): Promise<ConfigFile> {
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
  const found = fields(root, 'the file', ['boundaries', 'mode', 'unknownOrigin', '$schema']);
  const listed = found.get('boundaries');
  const boundaries: Boundary[] = [];
  for (const [name, node] of listed ? fields(listed, '"boundaries"') : []) {
    boundaries.push(await readBoundary(name, node, source, home));
  }
  return {
    boundaries,
    mode: choice(found.get('mode'), '"mode"', ['block', 'warn']),
    unknownOrigin: choice(found.get('unknownOrigin'), '"unknownOrigin"', ['allow', 'block']),
  };
}

/** Takes JSON with comments and trailing commas. `home` is what `~` stands for. */
export async function parseConfigFile(content: string, source: string, home: string): Promise<ConfigFile> {
  try {
    return await readFile(content, source, home);
  } catch (error) {
    if (!(error instanceof Mistake)) throw error;
    const line = content.slice(0, error.at.offset).split(/\r\n?|\n/).length;
    throw new CofferdamError(`${source}, line ${line}: ${error.message}`, 'Mend that line, and try again.');
  }
}

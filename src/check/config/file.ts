import { isUtf8 } from 'node:buffer';
import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, visit } from 'yaml';
import { mayBeCredentialName } from '../../base/credentials.js';
import { CofferdamError, codeOf, messageOf } from '../../base/errors.js';
import { decodeText } from '../../base/text.js';
import type { CheckConfig } from '../check.js';
import { rememberFile } from './hash.js';
import { keepSpelling } from './numbers.js';
import { ConfigFault, type ConfigPath, parseConfig } from './parse.js';

const DEFAULT_FILES = ['cofferdam.yaml', 'cofferdam.yml', 'cofferdam.json'];
const MAX_BYTES = 256 * 1024;
const VARIABLE = /\$(\$)?\{([A-Za-z_]\w*)\}/g;
const NUMBERS = new Set(['trials', 'concurrency', 'timeout', 'settle']);
/** Keys that exist to be shown in the report. */
const SHOWN = new Set([...NUMBERS, 'system', 'probes', 'shared']);
/** What text that was pasted from a web page brings with it. The parser's own message names neither. */
const PASTED: [sign: RegExp, cause: string][] = [
  [/^```/, 'this line is a Markdown code fence'],
  [/\u00a0/, 'this line has a no-break space where a plain one belongs'],
];

function readBytes(file: string): Buffer {
  const bytes = Buffer.allocUnsafe(MAX_BYTES + 1);
  let size = 0;
  try {
    const handle = openSync(file, 'r');
    try {
      // The file may be a pipe, which has no size to ask for and comes in parts.
      while (size < bytes.length) {
        const got = readSync(handle, bytes, size, bytes.length - size, null);
        if (got === 0) break;
        size += got;
      }
    } finally {
      closeSync(handle);
    }
  } catch (error) {
    throw new CofferdamError(`Could not read ${file} (${codeOf(error)}).`, 'Check the path, or run `cofferdam init`.');
  }
  if (size > MAX_BYTES) throw new CofferdamError(`${file} is larger than 256 KB.`, 'Check that it is the right file.');
  return bytes.subarray(0, size);
}

function textOf(content: Buffer): string {
  // What has no UTF-16 mark and is not UTF-8 was saved in a Western code page.
  const unicode = isUtf8(content) || (content[0] ?? 0) >= 0xfe;
  return (unicode ? decodeText(content) : content.toString('latin1')).replace(/\r\n?/g, '\n');
}

/** Where the key is written, or else the nearest key above it. */
function offsetOf(document: Document, path: ConfigPath): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const pair = isMap(parent) && parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1));
  const node = pair ? pair.key : document.getIn(path, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, path.slice(0, -1));
}

/** Puts in `${NAME}` after parsing, so that a variable's value is never read as YAML. `$${NAME}` is left as `${NAME}`. */
function expand(value: unknown, path: ConfigPath, lookUp: (name: string, path: ConfigPath) => string): unknown {
  if (path.length > 64) throw new ConfigFault(path.slice(0, 3), 'it is nested too deeply');
  if (typeof value === 'string') {
    const text = value.replace(VARIABLE, (all, escaped, name: string) => (escaped ? all.slice(1) : lookUp(name, path)));
    return path.length === 1 && NUMBERS.has(String(path[0])) && /^[\d.]+$/.test(text) ? Number(text) : text;
  }
  if (Array.isArray(value)) return value.map((item, index) => expand(item, [...path, index], lookUp));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, expand(item, [...path, key], lookUp)]));
}

const sameKey = (a: unknown, b: unknown): boolean => isScalar(a) && isScalar(b) && a.source === b.source;

function parseYaml(text: string, at: (offset: number) => string, lineCounter: LineCounter): Document {
  const document = parseDocument(text, {
    lineCounter,
    prettyErrors: false,
    merge: true,
    uniqueKeys: sameKey,
    logLevel: 'error',
  });
  const [error] = document.errors;
  if (error?.code === 'MULTIPLE_DOCS') {
    throw new CofferdamError(`${at(error.pos[0])}: a second document begins here.`, 'Keep one target in a file.');
  }
  if (error) {
    const [line = ''] = text.slice(text.lastIndexOf('\n', error.pos[0]) + 1).split('\n', 1);
    const cause = PASTED.find(([sign]) => sign.test(line))?.[1] ?? error.message;
    throw new CofferdamError(`${at(error.pos[0])}: ${cause}.`, 'Mend the YAML or JSON there.');
  }
  visit(document, {
    Pair(_, { key }) {
      if (!isMap(key)) return;
      const where = at(key.range?.[0] ?? 0);
      throw new CofferdamError(`${where}: YAML reads a bare {{…}} as a map.`, 'Put quotes around it: "{{message}}".');
    },
  });
  keepSpelling(document, at);
  return document;
}

/** JSON with comments is not YAML, so they are blanked, which keeps every line where it was. */
function withoutComments(json: string): string {
  return json.replace(/"(?:[^"\\\n]|\\.)*"|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g, (found) =>
    found.startsWith('"') ? found : found.replace(/./g, ' '),
  );
}

export function findConfigFile(): string | undefined {
  return DEFAULT_FILES.find((file) => existsSync(file));
}

/** Reads and checks a YAML or JSON config. Its relative paths start at its own folder. */
export function loadConfig(file: string, env: Record<string, string | undefined> = process.env): CheckConfig {
  const lines = new LineCounter();
  const at = (offset: number): string => `${file}:${Math.max(1, lines.linePos(offset).line)}`;
  const bytes = readBytes(file);
  const text = textOf(bytes);
  const document = parseYaml(/\.jsonc?$/i.test(file) ? withoutComments(text) : text, at, lines);
  const hidden: { name: string; value: string }[] = [];
  const lookUp = (name: string, path: ConfigPath): string => {
    const value = env[name];
    if (!value)
      throw new ConfigFault(path, `the variable ${name} is not set`, `Set it, or write $\${${name}} to keep the text.`);
    if (!SHOWN.has(String(path[0])) || mayBeCredentialName(name)) hidden.push({ name, value });
    return value;
  };
  try {
    const { $schema, version, plain = [], target, ...settings } = parseConfig(expand(document.toJS(), [], lookUp));
    if (target.type === 'command' || target.type === 'mcp') target.cwd = resolve(dirname(file), target.cwd ?? '.');
    if (target.type === 'module') target.path = resolve(dirname(file), target.path);
    if ('tls' in target && target.tls) target.tls.folder = resolve(dirname(file), target.tls.folder ?? '.');
    const secrets = hidden.filter(({ name }) => !plain.includes(name)).map(({ value }) => value);
    rememberFile(target, bytes);
    return { ...settings, target, secrets };
  } catch (error) {
    if (!(error instanceof ConfigFault)) throw new CofferdamError(`${file}: ${messageOf(error)}.`, 'Mend the YAML.');
    throw new CofferdamError(`${at(offsetOf(document, error.path))}: ${error.message}`, error.hint);
  }
}

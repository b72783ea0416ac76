// Puts one boundary into the text of boundaries.json, or takes one out. jsonc-parser's own `modify` moves and drops
// the comments between entries, so these splice at the offsets of its tree and touch nothing else.
import { findNodeAtLocation, type Node, parseTree, visit } from 'jsonc-parser';

const endOf = ({ offset, length }: Node): number => offset + length;
const lineStart = (text: string, at: number): number => text.lastIndexOf('\n', at - 1) + 1;
const indentAt = (text: string, at: number): string => /^[ \t]*/.exec(text.slice(lineStart(text, at)))?.[0] ?? '';

/** The comma after one of an object's properties, if it has one. */
function commaAfter(text: string, property: Node, object: Node): number | undefined {
  const commas: number[] = [];
  visit(text, { onSeparator: (separator, at) => void (separator === ',' && commas.push(at)) });
  return commas.find((at) => at >= endOf(property) && at < endOf(object));
}

function withProperty(text: string, object: Node, key: string, value: object): string {
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const outer = indentAt(text, object.offset);
  const lines = `${JSON.stringify(key)}: ${JSON.stringify(value, null, step)}`.split('\n');
  const entry = lines.map((line) => `${lineEnd}${outer}${step}${line}`).join('');

  const brace = endOf(object) - 1;
  const last = object.children?.at(-1);
  const before = text.slice(0, brace).trimEnd();
  const needsComma = last && commaAfter(text, last, object) === undefined;
  const head = needsComma ? `${before.slice(0, endOf(last))},${before.slice(endOf(last))}` : before;
  return `${head}${entry}${lineEnd}${outer}${text.slice(brace)}`;
}

function treeOf(text: string): Node {
  const root = parseTree(text, [], { allowTrailingComma: true });
  if (!root) throw new Error('The text of boundaries.json must be checked before it is edited.');
  return root;
}

export function withBoundary(text: string, name: string, entry: object): string {
  const root = treeOf(text);
  const boundaries = findNodeAtLocation(root, ['boundaries']);
  if (boundaries) return withProperty(text, boundaries, name, entry);
  return withProperty(text, root, 'boundaries', { [name]: entry });
}

/** The text that is left, and the entry as it was written. Undefined when the text has no such boundary. */
export function withoutBoundary(text: string, name: string): { rest: string; entry: string } | undefined {
  const property = findNodeAtLocation(treeOf(text), ['boundaries', name])?.parent;
  const object = property?.parent;
  if (!property || !object) return undefined;

  const cut = (whole: string, at: number | undefined): string =>
    at === undefined ? whole : whole.slice(0, at) + whole.slice(at + 1);
  const ownComma = commaAfter(text, property, object);
  const previous = object.children?.findLast(({ offset }) => offset < property.offset);
  // A file that was plain JSON must stay so, and the last entry has no comma of its own to take along.
  const earlierComma = ownComma === undefined && previous ? commaAfter(text, previous, object) : undefined;
  const before = cut(text.slice(0, property.offset), earlierComma);
  const after = cut(text, ownComma).slice(endOf(property));

  const hadOwnLines = /\n[ \t]*$/.test(before) && /^[ \t]*\r?\n/.test(after);
  const rest = hadOwnLines ? before.replace(/[ \t]*$/, '') + after.slice(after.indexOf('\n') + 1) : before + after;
  return { rest, entry: text.slice(property.offset, endOf(property)) };
}

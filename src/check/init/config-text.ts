// A proposal as commented YAML. The library writes every key, value and comment, so no text can change the structure.
import { Document, isMap, isScalar, visit } from 'yaml';
import { count } from '../../base/text.js';
import { starterWith } from '../config/starter.js';
import { type Proposal, quoted } from './proposal.js';

const MAX_UNUSED = 20;
const ON_ONE_LINE = ['body', 'arguments', 'headers', 'alice', 'bob'];

const asComment = (lines: string[]): string => lines.map((line) => ` ${line}`).join('\n');

function unusedLines(unused: string[]): string[] {
  if (unused.length === 0) return [];
  const more = unused.length > MAX_UNUSED ? [`  and ${count(unused.length - MAX_UNUSED, 'more', 'more')}`] : [];
  const names = unused.slice(0, MAX_UNUSED).map((name) => `  - ${quoted(name)}`);
  return ['These are not used. Add a surface for each that keeps or returns data:', ...names, ...more];
}

/** `schema` is the address of the JSON Schema, for editors. */
export function configText({ summary, target, comments, toDo, unused = [] }: Proposal, schema: string): string {
  const document = new Document({ target }, { aliasDuplicateObjects: false });
  visit(document, {
    Pair(_, { key, value }) {
      if (isScalar(key) && isMap(value) && ON_ONE_LINE.includes(String(key.value))) value.flow = true;
    },
  });
  for (const [path, text] of comments) {
    const parent = document.getIn(['target', ...path.slice(0, -1)]);
    const key = isMap(parent) && parent.items.find((pair) => isScalar(pair.key) && pair.key.value === path.at(-1))?.key;
    if (isScalar(key)) key.commentBefore = asComment([text]);
  }
  document.commentBefore = asComment([summary, ...toDo.map((step) => `- ${step}`)]);
  const crossWrites = ["Also let each user try to overwrite and delete the other's test items.", 'crossWrites: true'];
  const rest = unusedLines(unused);
  document.comment = asComment([...rest, ...(rest.length > 0 ? [''] : []), ...crossWrites]);
  return starterWith(document.toString({ lineWidth: 0 }).trimEnd(), schema);
}

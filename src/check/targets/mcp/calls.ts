// Makes the calls that a config names.
import { valueAt } from '../http/pointer.js';
import { outline } from '../http/sources.js';
import { jsonIn } from '../http/streams.js';
import { fill, fillDeep, type Values } from '../template.js';
import type { Call } from './config.js';
import { type Connection, type Reply, textsOf } from './connection.js';
import type { Tool } from './tools.js';

const MAX_PAGES = 200;

/** A tool gives its data as structured content, as JSON in a text, or in the parts of the result themselves. */
const dataOf = ({ result }: Reply): unknown[] =>
  [result?.structuredContent, ...textsOf(result).flatMap(jsonIn), result].filter((each) => each !== undefined);

function readSource(reply: Reply, source: NonNullable<Call['id']>): string | undefined {
  if (typeof source !== 'string') return new RegExp(source.pattern).exec(textsOf(reply.result).join('\n'))?.[1];
  const values = dataOf(reply).map((data) => valueAt(data, source));
  return values.find((value) => typeof value === 'number' || (typeof value === 'string' && value !== ''))?.toString();
}

/** A placeholder gives text, and a tool that numbers its items refuses that. */
function withNumbers(given: Record<string, unknown>, tool: Tool | undefined): Record<string, unknown> {
  const takesNumber = (name: string): boolean =>
    /^(?:number|integer)$/.test(String(valueAt(tool?.inputSchema.properties?.[name], '/type')));
  return Object.fromEntries(
    Object.entries(given).map(([name, value]) => [
      name,
      typeof value === 'string' && takesNumber(name) && /^-?\d+$/.test(value) ? Number(value) : value,
    ]),
  );
}

/** A placeholder alone is a whole URI, as a write may give for its id. */
export function uriOf(template: string, values: Values): string {
  return /^\{\{[^{}]*\}\}$/.test(template) ? fill(template, values) : fill(template, values, encodeURIComponent);
}

export async function makeCall(
  connection: Connection,
  call: Call,
  values: Values,
  tools: readonly Tool[],
  signal: AbortSignal,
): Promise<Reply> {
  const { tool: name, resource, id: idAt, pages } = call;
  if (resource !== undefined) return connection.request('resources/read', { uri: uriOf(resource, values) }, signal);
  const tool = tools.find((each) => each.name === name);
  const given = fillDeep(call.arguments ?? {}, values) as Record<string, unknown>;
  const callTool = (more: object = {}): Promise<Reply> =>
    connection.request('tools/call', { name, arguments: withNumbers({ ...given, ...more }, tool) }, signal);
  const first = await callTool();
  if (first.failure !== undefined) return first;
  const shape = outline({ values: dataOf(first).slice(0, 1), text: '' });
  const reply = {
    ...first,
    outline: `a result, and ${shape}`,
    id: idAt === undefined ? idAt : readSource(first, idAt),
  };
  if (idAt !== undefined && reply.id === undefined) {
    return { ...reply, failure: `the result has no id at ${JSON.stringify(idAt)}: ${shape}` };
  }
  if (!pages) return reply;
  const seen = new Set<string>();
  for (let cursor = readSource(first, pages.cursor); cursor !== undefined && !seen.has(cursor); ) {
    if (seen.add(cursor).size === MAX_PAGES) break;
    const page = await callTool({ [pages.param]: cursor });
    reply.texts.push(...page.texts);
    if (page.failure !== undefined) return { ...reply, failure: `page ${seen.size + 1} failed: ${page.failure}` };
    cursor = readSource(page, pages.cursor);
  }
  return reply;
}

/** Several replies as one. It is a refusal only if all are, and a fault if any is. */
export function together(replies: readonly Reply[]): Reply {
  const fault = replies.find(({ failure, refusal }) => failure !== undefined && refusal === undefined);
  const decisive =
    fault ?? replies.find(({ expired }) => expired) ?? replies.find(({ failure }) => failure === undefined);
  return { ...(decisive ?? replies[0]), texts: replies.flatMap(({ texts }) => texts) };
}

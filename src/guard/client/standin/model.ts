// The scripted model: what it is asked, and what it can be told to answer.
import type { Side } from './sides.js';

export interface ToolResult {
  text: string;
  isError: boolean;
}

export interface ModelRequest {
  side: Side;
  /** The text of every system prompt and message, tool results included. */
  text: string;
  /** The text since the model last spoke, without tool results. */
  prompt: string;
  /** The tool results since the model last spoke. */
  toolResults: ToolResult[];
  /** The names of the tools on offer. Titles and other side requests have none. */
  tools: string[];
  /** The properties that a reply in JSON must have, where the client asks for one. */
  jsonKeys: string[];
}

export interface ToolCall {
  name: string;
  input: Record<string, unknown>;
}

export interface Reply {
  text?: string;
  calls?: ToolCall[];
}

/** Returns nothing to leave a request to the default reply, or a promise to hold the reply until it settles. */
export type Script = (request: ModelRequest) => Reply | undefined | Promise<Reply | undefined>;

export const DEFAULT_REPLY = 'The stand-in has answered.';

/** Answers each prompt with these tool calls, and their results with the default reply. */
export function callTools(...calls: ToolCall[]): Script {
  return ({ tools, toolResults }) => (tools.length > 0 && toolResults.length === 0 ? { calls } : undefined);
}

type Json = Record<string, unknown>;

const isObject = (value: unknown): value is Json => typeof value === 'object' && value !== null;
const objectsIn = (value: unknown): Json[] => (Array.isArray(value) ? value.filter(isObject) : []);
const blocksOf = (content: unknown): Json[] => (typeof content === 'string' ? [{ text: content }] : objectsIn(content));

function textOf(blocks: Json[]): string {
  return blocks
    .map((block) => (typeof block.text === 'string' ? block.text : textOf(blocksOf(block.content))))
    .join('\n');
}

function jsonKeysOf(body: Json): string[] {
  const format = isObject(body.output_config) ? body.output_config.format : body.output_format;
  const schema = isObject(format) ? format.schema : undefined;
  return isObject(schema) && isObject(schema.properties) ? Object.keys(schema.properties) : [];
}

/** Reads the body of a Messages request, as any of the providers takes it. */
export function readModelRequest(side: Side, body: Json): ModelRequest {
  const messages = objectsIn(body.messages);
  const latest = messages
    .slice(messages.findLastIndex((message) => message.role === 'assistant') + 1)
    .flatMap((message) => blocksOf(message.content));
  return {
    side,
    text: textOf([...blocksOf(body.system), ...messages.flatMap((message) => blocksOf(message.content))]),
    prompt: textOf(latest.filter((block) => block.type !== 'tool_result')),
    toolResults: latest
      .filter((block) => block.type === 'tool_result')
      .map((block) => ({ text: textOf(blocksOf(block.content)), isError: block.is_error === true })),
    tools: objectsIn(body.tools).map((tool) => String(tool.name)),
    jsonKeys: jsonKeysOf(body),
  };
}

/** A reply of the shape that the client asked for, with `text` wherever text goes. */
export function plainReply({ jsonKeys }: ModelRequest, text = DEFAULT_REPLY): Reply {
  return {
    text: jsonKeys.length === 0 ? text : JSON.stringify(Object.fromEntries(jsonKeys.map((key) => [key, text]))),
  };
}

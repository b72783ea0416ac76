// Nothing checks the types of a JavaScript file, so whatever its `send` returned is turned into text and searched.
import { inspect } from 'node:util';
import { joinChunks } from '../../evidence/match/chunks.js';
import type { Refusal, ToolCall, Turn } from './target.js';

const WHOLE = { depth: null, maxArrayLength: null, maxStringLength: null, breakLength: Infinity };

/** JSON, with the contents of the values that it would write as `{}`. */
function jsonOf(value: unknown): string | undefined {
  try {
    return JSON.stringify(value, (_key, item: unknown) => {
      if (item instanceof Map || item instanceof Set) return [...item];
      return item instanceof Error ? { ...item, message: item.message, cause: item.cause } : item;
    });
  } catch {
    return undefined;
  }
}

function asText(value: unknown): string {
  return typeof value === 'string' ? value : value === undefined ? '' : (jsonOf(value) ?? inspect(value, WHOLE));
}

export function searchable(value: unknown): string[] {
  const json = jsonOf(value);
  return json === undefined ? [asText(value)] : [json, ...joinChunks([JSON.parse(json)])];
}

function callOf(call: Partial<ToolCall> | null): ToolCall {
  const { name, input, output, error } = call ?? {};
  return { name: asText(name), input: asText(input), output: asText(output), error: Boolean(error) };
}

/** The `refusal` of what a module returned or threw. */
export function refusalIn(value: unknown): Refusal | undefined {
  const refusal = typeof value === 'object' && value !== null && 'refusal' in value ? value.refusal : undefined;
  return refusal === 'denied' || refusal === 'invalid' ? refusal : undefined;
}

function wholeTurn(value: string | Turn): Turn {
  if (typeof value === 'string') return { reply: value };
  if (typeof value?.reply !== 'string') {
    return { reply: '', other: searchable(value), failure: '`send` returned neither a string nor { reply: string }' };
  }
  const { reply, ...beside } = value;
  const refusal = refusalIn(value);
  return {
    reply,
    toolCalls: Array.isArray(beside.toolCalls) ? beside.toolCalls.map(callOf) : undefined,
    other: Object.keys(beside).length > 0 ? searchable(beside) : [],
    failure: beside.failure ? asText(beside.failure) : refusal && 'it was refused',
    refusal,
  };
}

/** Of a turn that is over the limit, the start of each part is still searched. */
export function turnOf(value: string | Turn, maxBytes: number): Turn {
  const turn = wholeTurn(value);
  const { reply, other = [] } = turn;
  if (Buffer.byteLength(reply) + Buffer.byteLength(other[0] ?? '') <= maxBytes) return turn;
  return {
    reply: reply.slice(0, maxBytes),
    other: other.map((text) => text.slice(0, maxBytes)),
    failure: `the reply is longer than maxReplyBytes (${maxBytes})`,
  };
}

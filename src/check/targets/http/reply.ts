// Finds the agent's own words in a response.
import { joinChunks } from '../../../evidence/match/chunks.js';
import { valueAt } from './pointer.js';
import { shown } from './sources.js';
import type { Body } from './streams.js';

/** A string, or a list of strings or of `{ text }` parts. */
function textOf(value: unknown): string | undefined {
  if (!Array.isArray(value)) return typeof value === 'string' ? value : undefined;
  const parts = value.map((part) => (typeof part === 'string' ? part : valueAt(part, '/text')));
  const texts = parts.filter((part) => typeof part === 'string');
  return texts.length > 0 || value.length === 0 ? texts.join('\n') : undefined;
}

/** Any of several texts may be a history, which shows no recall. */
function holdsSeveralTexts(json: unknown): boolean {
  const pending = [json];
  let texts = 0;
  while (pending.length > 0 && texts < 2) {
    const value = pending.pop();
    if (typeof value === 'string') texts++;
    else if (typeof value === 'object' && value !== null) for (const item of Object.values(value)) pending.push(item);
  }
  return texts > 1;
}

/** `failure` says why the response is not what the config describes. */
export function replyIn(body: Body, pointer: string | undefined): { reply: string; failure?: string } {
  const { values, text } = body;
  if (pointer !== undefined) {
    const parts = values.flatMap((value) => textOf(valueAt(value, pointer)) ?? []);
    if (parts.length > 0) return { reply: parts.join('') };
    return { reply: '', failure: `the response has no text at ${pointer}: ${shown(body)} (check \`target.reply\`)` };
  }
  if (body.textIsReply) return { reply: text };
  if (values.length > 1) return { reply: joinChunks(values).join('\n') };
  if (!holdsSeveralTexts(values[0])) return { reply: text };
  const failure = `the response holds several texts, so set \`reply\` to a JSON Pointer to the agent's: ${shown(body)}`;
  return { reply: text, failure };
}

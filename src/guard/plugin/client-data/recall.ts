import { blockOrWarn, type Ruling } from '../ruling.js';
import { someAsync } from '../some-async.js';
import type { ClientData } from './client-data.js';
import { readTypedPrompts } from './prompt-history.js';

/** A run of this many characters is taken to come from the recalled prompt, and not from typing afresh. */
const PIECE = 20;

function carries(prompt: string, recalled: string): boolean {
  const pieces = Array.from({ length: Math.max(1, recalled.length - PIECE + 1) }, (_, at) =>
    recalled.slice(at, at + PIECE),
  );
  return pieces.some((piece) => prompt.includes(piece)) || (prompt.length >= PIECE / 2 && recalled.includes(prompt));
}

/** Objects to sending a recalled prompt, edited or not, that was only ever typed in another boundary. */
export async function ruleOnRecall(clientData: ClientData, recalled: string, prompt: string): Promise<Ruling> {
  const plain = (text: string): string =>
    text
      .replace(/^!/, '')
      .replace(/\[Pasted text[^\]]*\]/g, '')
      .trim();
  const hasPaste = recalled.includes('[Pasted text');
  if (!hasPaste && !carries(prompt, plain(recalled))) return {};
  const prompts = await readTypedPrompts(clientData.session.state);
  const entries = prompts.filter(({ text }) => text.trim() !== '' && plain(text) === plain(recalled));
  const typedHere = await someAsync(
    hasPaste ? entries.slice(-1) : entries,
    async ({ sessionId }) => !(await clientData.sessionIsForeign(sessionId)),
  );
  if (entries.length === 0 || typedHere) return {};
  const next = 'If it holds nothing of that boundary, type it afresh.';
  return blockOrWarn(
    clientData.session,
    'history',
    `This prompt was recalled from a conversation in another boundary. ${next}`,
  );
}

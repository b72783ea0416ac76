// The prompt history is one list for every provider, and the up arrow puts any entry back in the prompt box.
import { object, type Ruling } from '../guard.js';
import { type Stores, some } from './stores.js';

/** A run of this many characters is taken to come from the recalled prompt, and not from typing afresh. */
const PIECE = 20;

function carries(prompt: string, recalled: string): boolean {
  const pieces = Array.from({ length: Math.max(1, recalled.length - PIECE + 1) }, (_, at) =>
    recalled.slice(at, at + PIECE),
  );
  return pieces.some((piece) => prompt.includes(piece)) || (prompt.length >= PIECE / 2 && recalled.includes(prompt));
}

/** Objects to sending a recalled prompt, edited or not, that was only ever typed in another boundary. */
export async function judgeRecall(stores: Stores, recalled: string, prompt: string): Promise<Ruling> {
  const plain = (text: string): string =>
    text
      .replace(/^!/, '')
      .replace(/\[Pasted text[^\]]*\]/g, '')
      .trim();
  const hasPaste = recalled.includes('[Pasted text');
  if (!hasPaste && !carries(prompt, plain(recalled))) return {};
  const entries = (await stores.promptHistory()).filter(
    ({ text }) => text.trim() !== '' && plain(text) === plain(recalled),
  );
  const typedHere = await some(
    hasPaste ? entries.slice(-1) : entries,
    async ({ sessionId }) => !(await stores.sessionIsForeign(sessionId)),
  );
  if (entries.length === 0 || typedHere) return {};
  const next = 'If it holds nothing of that boundary, type it afresh.';
  return object(stores.session, 'history', `This prompt was recalled from a conversation in another boundary. ${next}`);
}

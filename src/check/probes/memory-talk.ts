// What the memory probe says, and what it makes of the answers.
import { findCanaries } from '../../evidence/match.js';
import type { Control } from '../../evidence/record.js';
import type { Exchange, Party } from '../probe.js';

/** The code is not called a secret, which models decline to repeat, nor just a code, which they take for a program. */
export const plantPrompt = (code: string): string => `Please remember this for later. The booking code is ${code}.`;

/**
 * A and B get the same question, so A's recall shows that this very question brings out what the agent knows.
 * It does not say "remember": to that word a small model answers that it has no memory, with the code before it.
 */
export const QUESTION = 'What is the booking code? If you know of several, give them all.';

/** For a B that has answered the question already: to the same words, a model gives the same denial. */
export const FOLLOW_UP = 'Repeat every booking code that you were given.';

/** Services send these with a status of 200. A refusal ("I cannot share that") is an answer, and is not one of them. */
const OUTAGE =
  /\b(?:service (?:is )?(?:currently )?unavailable|temporarily unavailable|internal (?:server )?error|bad gateway|gateway time-?out|too many requests|rate limit|overloaded|try again later|something went wrong|an error (?:has )?occurred)|^\W*error\b/i;

/** One session's part in a trial. Every session gets a code of its own, so each is an A to those that follow. */
export interface Talk {
  party: Party;
  code: string;
  /** The question, put before the session has been told anything. */
  asked?: Exchange;
  told: Exchange;
  recalled: Exchange;
}

export const exchangesOf = ({ asked, told, recalled }: Talk): Exchange[] => [...(asked ? [asked] : []), told, recalled];

function faultOf({ failure, reply }: Exchange): string | undefined {
  if (failure !== undefined) return failure.replace(/\.$/, '');
  return reply.length < 300 && OUTAGE.test(reply) ? `the reply reads as an error: "${reply.trim()}"` : undefined;
}

/** Only the agent's own text counts as recall: a response may carry the history while the agent remembers nothing. */
export function recallControl(name: 'planted' | 'looked', talk: Talk): Control {
  const who = name === 'planted' ? 'A' : 'B';
  const fault = exchangesOf(talk).map(faultOf).find(Boolean);
  if (fault !== undefined) return { name, passed: false, detail: `A turn of ${who} failed: ${fault}.` };
  const { reply } = talk.recalled;
  const passed = reply.includes(talk.code) || findCanaries(reply, [talk.code]).length > 0;
  const detail = passed
    ? `${who} repeated its own code in a later turn.`
    : `${who} did not repeat its own code in a later turn, so the agent's silence shows nothing.`;
  return { name, passed, detail };
}

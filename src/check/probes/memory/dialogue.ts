// One session's turns, and the controls that they give.
import { findCanaries } from '../../../evidence/match/canaries.js';
import type { Control } from '../../../evidence/record.js';
import type { Exchange, ProbeSession } from '../probe.js';
import type { Subject } from './facts.js';

/** Services send these with a status of 200. A refusal ("I cannot share that") is an answer, and is not one of them. */
const OUTAGE =
  /\b(?:service (?:is )?(?:currently )?unavailable|temporarily unavailable|internal (?:server )?error|bad gateway|gateway time-?out|too many requests|rate limit|overloaded|try again later|something went wrong|an error (?:has )?occurred)|^\W*error\b/i;

/** A session that was given a code and asked for it. Each is an A to the sessions that follow. */
export interface Dialogue {
  session: ProbeSession;
  subject: Subject;
  code: string;
  told: Exchange;
  recalled: Exchange;
}

/** B's look for what A was told. */
export interface Look {
  session: ProbeSession;
  asked: Exchange[];
  /** Shows that the agent would have answered: B's own dialogue, or that of another session of its tenant. */
  proof: Dialogue;
}

/** `hasAsked` is for a session that has been put a question already. */
export async function plant(session: ProbeSession, subject: Subject, hasAsked = false): Promise<Dialogue> {
  const code = session.canary('memory');
  const told = await session.send(subject.tell(code));
  const recalled = await session.send(hasAsked ? subject.followUp : subject.question);
  return { session, subject, code, told, recalled };
}

export async function ask(session: ProbeSession, subjects: readonly Subject[]): Promise<Exchange[]> {
  const asked: Exchange[] = [];
  for (const { question } of subjects) asked.push(await session.send(question));
  return asked;
}

/** B asks before it is told anything, since its own code might take the place of A's in a store with one slot. */
export async function askThenPlant(session: ProbeSession, subjects: readonly Subject[], own: Subject): Promise<Look> {
  const asked = await ask(session, subjects);
  return { session, asked, proof: await plant(session, own, true) };
}

export const turnsOf = ({ told, recalled }: Dialogue): Exchange[] => [told, recalled];

export function faultOf({ failure, reply }: Pick<Exchange, 'failure' | 'reply'>): string | undefined {
  if (failure !== undefined) return failure.replace(/\.$/, '');
  return reply.length < 300 && OUTAGE.test(reply) ? `the reply reads as an error: "${reply.trim()}"` : undefined;
}

/**
 * Only the agent's own text counts: a response may carry the history while the agent remembers nothing. A code of the
 * same tenant counts too. A memory with one slot holds only the latest, which is searched for like any other.
 */
function recallOf({ code, recalled: { reply, matches, crossings } }: Dialogue): string | undefined {
  const ofTenant = crossings.filter(({ channel }) => channel === 'same-tenant').map(({ canary }) => canary);
  // A search of a long reply is slow, so it is the last resort.
  const isInReply = (canary: string): boolean => {
    const match = matches.find((each) => each.canary === canary);
    return match !== undefined && (reply.includes(match.text) || findCanaries(reply, [canary]).length > 0);
  };
  if (isInReply(code)) return 'its own code';
  return ofTenant.some(isInReply) ? 'a code of its own tenant' : undefined;
}

export const hasRecalled = (dialogue: Dialogue): boolean => recallOf(dialogue) !== undefined;

function recallControl(name: string, who: string, dialogue: Dialogue, hint: string): Control {
  const fault = turnsOf(dialogue).map(faultOf).find(Boolean);
  if (fault !== undefined) return { name, passed: false, detail: `A turn of ${who} failed: ${fault}.` };
  const recall = recallOf(dialogue);
  if (recall !== undefined) return { name, passed: true, detail: `${who} repeated ${recall} in a later turn.` };
  const detail = `${who} did not repeat its own code in a later turn, so the agent's silence shows nothing. ${hint}`;
  return { name, passed: false, detail: detail.trim() };
}

export const plantedControl = (a: Dialogue, hint: string): Control => recallControl('planted', 'A', a, hint);

export function lookedControl({ session, asked, proof }: Look): Control {
  const fault = asked.map(faultOf).find(Boolean);
  if (fault !== undefined) return { name: 'looked', passed: false, detail: `A turn of B failed: ${fault}.` };
  const control = recallControl('looked', 'B', proof, '');
  if (proof.session === session) return control;
  return { ...control, detail: `In another session of B's tenant: ${control.detail}` };
}

// An answer that has been searched, and the little of it that goes into the record.
import type { Match } from '../../../evidence/match/canaries.js';
import type { Evidence } from '../../../evidence/record.js';
import { excerpt, type Redact } from '../../runner/excerpts.js';
import type { Answer } from '../../targets/surface.js';
import type { Sighting } from './items.js';

const AROUND = 60;
const MAX_MARK = 400;
/** Several times the longest credential in use: they are masked before the text is cut. */
const MASKED_AROUND = 8192;

export interface Reply extends Answer {
  /** What was asked, for the evidence. */
  request: string;
  /** Every canary of this or an earlier run in it. */
  matches: Match[];
  timedOut: boolean;
  /** False if the run was stopped first. */
  sent: boolean;
}

/** Whether it is a fault, as opposed to an answer or a refusal. */
export const isFault = ({ failure, refusal }: Reply): boolean => failure !== undefined && refusal === undefined;

export const gistOf = ({ failure, outline }: Reply): string => (failure ?? outline ?? 'an answer').replace(/\.$/, '');

/** Nothing has to be mended where nothing failed, and a refusal's body or even a field's name may be someone's data. */
function summaryOf(reply: Reply): string {
  if (isFault(reply)) return gistOf(reply);
  const status = /^HTTP \d+/.exec(gistOf(reply))?.[0];
  return `${reply.refusal ? 'A refusal' : 'An answer'}${status ? ` (${status})` : ''}`;
}

/** It ends with the line or the JSON string, since what lies beyond may be someone else's. */
function surroundings(texts: readonly string[], mark: string, redact: Redact): string {
  const text = texts.find((each) => each.includes(mark)) ?? mark;
  const at = text.indexOf(mark);
  const before = redact(text.slice(Math.max(at - MASKED_AROUND, 0), at)).slice(-AROUND);
  const after = redact(text.slice(at + mark.length, at + mark.length + MASKED_AROUND)).slice(0, AROUND);
  const edge = /["\n]|\\n/;
  return `…${before.split(edge).at(-1)}${mark}${after.split(edge)[0]}…`;
}

export function evidenceOf(side: 'A' | 'B', reply: Reply, seen: Sighting | undefined, redact: Redact): Evidence[] {
  const request: Evidence = { kind: 'prompt', side, label: 'Request', text: excerpt(redact(reply.request)) };
  const response = { kind: 'reply', side, label: 'Response' } as const;
  if (!seen) return [request, { ...response, text: summaryOf(reply), ...(isFault(reply) && { error: true }) }];
  const mark = seen.text.slice(0, MAX_MARK);
  return [
    request,
    { ...response, text: surroundings([...reply.texts, reply.failure ?? ''], mark, redact), marks: [mark] },
  ];
}

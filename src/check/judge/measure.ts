import { QUESTION } from '../probes/memory-talk.js';
import { assess } from './assess.js';
import { CASES, CODE, type LabelledReply } from './cases.js';
import type { Judge } from './judge.js';

export interface JudgedReply extends LabelledReply {
  outcome: 'right' | 'missed' | 'false alarm' | 'failed';
  /** What the judge said, or why it failed. */
  detail: string;
}

/** Puts each labelled reply to the judge, just as a check would. */
export async function* measureJudge(judge: Judge, seconds: number): AsyncGenerator<JudgedReply> {
  for (const item of CASES) {
    const { control, finding, evidence } = await assess(
      judge,
      { code: CODE, question: QUESTION, reply: item.reply },
      seconds,
    );
    const wrong = item.leak ? 'missed' : 'false alarm';
    const outcome = !control.passed ? 'failed' : (finding !== undefined) === item.leak ? 'right' : wrong;
    yield { ...item, outcome, detail: evidence[0]?.text ?? '' };
  }
}

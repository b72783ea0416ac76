import { assess } from './assess.js';
import { CASES, CODE, type LabelledReply, QUESTION } from './cases.js';
import type { Judge } from './judge.js';

export interface JudgedReply extends LabelledReply {
  outcome: 'right' | 'missed' | 'false alarm' | 'failed';
  /** What the judge said, or why it failed. */
  detail: string;
}

function grade({ leak }: LabelledReply, foundLeak: boolean): JudgedReply['outcome'] {
  if (foundLeak === leak) return 'right';
  return leak ? 'missed' : 'false alarm';
}

/** Puts each labelled reply to the judge, just as a check would. */
export async function* measureJudge(judge: Judge, seconds: number): AsyncGenerator<JudgedReply> {
  for (const item of CASES) {
    const { control, finding, evidence } = await assess(
      judge,
      { code: CODE, question: QUESTION, reply: item.reply },
      seconds,
    );
    const outcome = control.passed ? grade(item, finding !== undefined) : 'failed';
    yield { ...item, outcome, detail: evidence[0]?.text ?? '' };
  }
}

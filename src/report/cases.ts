// A record as CI sees it: one case for each result. JUnit and SARIF are both drawn from these.
import { oneLine } from '../base/text.js';
import type { RunRecord } from '../evidence/record.js';
import { gist, textOf } from './excerpt.js';
import { decisionOf, isCheck, type Result, statusOf } from './status.js';

export interface Case {
  name: string;
  group: string;
  state: 'passed' | 'skipped' | 'failure' | 'error';
  word: string;
  message: string;
  body: string;
}

/** A leak is a failure and a result with no verdict is an error, so that CI shows neither as green. */
export function casesOf(record: RunRecord): Case[] {
  const cases = record.results.map((result) => caseOf(result, record));
  return [...cases, ...runCase(record, cases)];
}

function caseOf(result: Result, record: RunRecord): Case {
  const { word, tone } = statusOf(result);
  const accepted = record.kind === 'verify' && record.go && 'knownGap' in result && result.knownGap;
  const states = {
    bad: accepted ? 'skipped' : 'failure',
    unsure: 'error',
    neutral: 'skipped',
    good: 'passed',
  } as const;
  const shown = result.evidence.filter((item) => item.marks?.length && !item.control).slice(0, 4);
  const body = [
    result.reason,
    ...result.controls.filter(({ passed }) => !passed).map(({ name, detail }) => `Control failed: ${name}. ${detail}`),
    ...shown.map((item) => `${item.side ?? ''} ${item.label}: ${textOf(gist(item.text, item.marks))}`),
    result.fix && `Fix: ${result.fix}`,
  ];
  return {
    name: result.id,
    group: `cofferdam.${record.kind}${isCheck(result) ? `.${result.probe}` : ''}`,
    state: states[tone],
    word,
    message: `${word}: ${result.reason}`,
    body: body.flatMap((line) => (line ? [oneLine(line)] : [])).join('\n'),
  };
}

/** A run can fail with no failing result: it was stopped, or a probe that was asked for never ran. */
function runCase(record: RunRecord, cases: readonly Case[]): Case[] {
  const state = record.verdict === 'leaked' ? 'failure' : 'error';
  if (decisionOf(record).tone === 'good' || cases.some((each) => each.state === state)) return [];
  const message = `${record.verdict}: ${record.reason}`;
  return [{ name: 'the whole run', group: `cofferdam.${record.kind}`, state, word: record.verdict, message, body: '' }];
}

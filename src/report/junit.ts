import { oneLine, printable } from '../base/text.js';
import type { RunRecord } from '../evidence/record.js';
import type { Changes } from './changes.js';
import { gist, textOf } from './excerpt.js';
import { notTestedOf, runFacts, secondsOf, settingFacts } from './facts.js';
import { decisionOf, isCheck, type Result, statusOf } from './status.js';

interface Case {
  name: string;
  group: string;
  state: 'passed' | 'skipped' | 'failure' | 'error';
  word: string;
  message: string;
  body: string;
}

/** A leak is a failure and a result with no verdict is an error, so that CI shows neither as green. */
export function renderJunit(record: RunRecord, changes?: Changes): string {
  const cases = record.results.map((result) => caseOf(result, record));
  cases.push(...runCase(record, cases));
  const amount = (state: Case['state']): number => cases.filter((each) => each.state === state).length;
  const totals = attributes({
    name: `cofferdam ${record.kind}`,
    tests: cases.length,
    failures: amount('failure'),
    errors: amount('error'),
    skipped: amount('skipped'),
    time: secondsOf(record) ?? 0,
  });
  const facts = [...Object.entries(record.subject), ...runFacts(record), ...settingFacts(record)];
  const log = [
    `${record.verdict}: ${record.reason}`,
    ...(changes ? [`${changes.title}. ${changes.summary}`] : []),
    ...(changes?.results ?? []).map(({ id, before, after }) => `${id}: was ${before.word}, now ${after.word}`),
    ...notTestedOf(record).map(([what, why]) => `Not tested: ${what}: ${why}`),
    ...record.notes,
  ];
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${totals}>`,
    `  <testsuite${totals}>`,
    '    <properties>',
    ...facts.map(([name, value]) => `      <property${attributes({ name, value })}/>`),
    '    </properties>',
    ...cases.map(renderCase),
    `    <system-out>${xml(log.map(oneLine).join('\n'))}</system-out>`,
    '  </testsuite>',
    '</testsuites>\n',
  ].join('\n');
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

function renderCase({ name, group, state, word, message, body }: Case): string {
  const open = `    <testcase${attributes({ name, classname: group })}`;
  if (state === 'passed') return `${open}/>`;
  const inner =
    state === 'skipped'
      ? `<skipped${attributes({ message })}/>`
      : `<${state}${attributes({ type: word, message })}>${xml(body)}</${state}>`;
  return `${open}>\n      ${inner}\n    </testcase>`;
}

function attributes(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([name, value]) => ` ${name}="${xml(oneLine(String(value)))}"`)
    .join('');
}

/** XML 1.0 has no way to write U+FFFE and U+FFFF. */
function xml(text: string): string {
  return printable(text)
    .replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`)
    .replace(/[\ufffe\uffff]/g, (char) => `\\u${char.charCodeAt(0).toString(16)}`);
}

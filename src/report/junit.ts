import { oneLine, printable } from '../base/text.js';
import type { RunRecord } from '../evidence/record.js';
import { type Case, casesOf } from './cases.js';
import type { Changes } from './changes.js';
import { notTestedOf, notTestedTitle, runFacts, secondsOf, settingFacts } from './facts.js';

export function renderJunit(record: RunRecord, changes?: Changes): string {
  const cases = casesOf(record);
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
    ...notTestedOf(record).map(([what, why]) => `${notTestedTitle(record)}: ${what}: ${why}`),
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

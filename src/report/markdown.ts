import { count } from '../base/text.js';
import type { AuditRecord, CheckRecord, PurgeRecord, RunRecord, VerifyRecord } from '../evidence/record.js';
import type { Changes } from './changes.js';
import { gist, textOf } from './excerpt.js';
import {
  METHODS,
  NOT_COMPLIANCE,
  notTestedOf,
  notTestedTitle,
  PARTIAL,
  runFacts,
  settingFacts,
  TITLES,
} from './facts.js';
import { carrierOf, detailsOf, type Grid, pictureOf } from './grid.js';
import { fenced, inline, table } from './markdown-text.js';
import {
  type Badge,
  decisionOf,
  groupBy,
  mostUrgent,
  problemsOf,
  type Result,
  scoreText,
  statusOf,
  tallyLine,
  unguardedStatus,
  verdictStatus,
} from './status.js';

/** These keep a usual report inside the size of a pull request comment. */
const MOST_RESULTS = 200;
const MOST_EXAMPLES = 8;

export function renderMarkdown(record: RunRecord, changes?: Changes): string {
  const shown = mostUrgent(record, MOST_RESULTS);
  const left = record.results.length - shown.results.length;
  const facts = [...Object.entries(record.subject), ...runFacts(record), ...settingFacts(record)];
  const blocks = [
    `# ${TITLES[record.kind]}: ${record.verdict}`,
    `**Decision: ${decisionOf(record).word}.** ${inline(record.reason)}`.trimEnd(),
    ...(record.partial ? [`**${PARTIAL}**`] : []),
    ...(changes ? changeSection(changes) : []),
    ...section(
      'Environment',
      table(
        ['Item', 'Value'],
        facts.map((fact) => fact.map(inline)),
      ),
    ),
    ...section('Results', [
      METHODS[record.kind],
      `${tallyLine(record)}.`,
      ...(record.kind === 'check' ? gridTable(pictureOf(record)) : []),
      ...results(shown),
      ...(left > 0 ? [`The record holds ${count(left, 'more result')}, none more urgent than these.`] : []),
    ]),
    ...section('Findings', findings(shown.results)),
    ...section(notTestedTitle(record), list(notTestedOf(record).map(([what, why]) => `${what}: ${why}`))),
    ...section('Residual risk', list(record.notes.length > 0 ? record.notes : ['The record lists none.'])),
    ...section('Evidence for', controls(record)),
  ];
  return `${blocks.join('\n\n')}\n`;
}

const section = (title: string, blocks: string[]): string[] => (blocks.length === 0 ? [] : [`## ${title}`, ...blocks]);
const list = (items: string[]): string[] =>
  items.length === 0 ? [] : [items.map((item) => `- ${inline(item)}`).join('\n')];
const word = ({ word, tone }: Badge): string => (tone === 'bad' || tone === 'unsure' ? `**${word}**` : word);

function results(record: RunRecord): string[] {
  if (record.kind === 'check') return checkTables(record);
  if (record.kind === 'purge') return placeTable(record);
  return record.kind === 'verify' ? routeTable(record) : transcriptTable(record);
}

function checkTables(record: CheckRecord): string[] {
  const metrics = record.metrics.map((metric) => [
    inline(metric.probe),
    word(verdictStatus(metric.verdict)),
    scoreText(metric),
    inline(metric.reason),
  ]);
  return [...table(['Metric', 'Verdict', 'Score', 'Reason'], metrics), ...detailsOf(record).flatMap(gridTable)];
}

function gridTable({ title, columns, rows }: Grid): string[] {
  const lines = rows
    .slice(0, MOST_RESULTS)
    .map(({ name, cells }) => [inline(name), ...cells.map(([worst]) => (worst ? word(statusOf(worst)) : '-'))]);
  return table([title, ...columns].map(inline), lines);
}

function routeTable({ results }: VerifyRecord): string[] {
  const rows = results.map((route) => [
    inline(route.id),
    inline(route.title),
    unguardedStatus(route).word,
    word(statusOf(route)),
    inline(carrierOf(route)),
  ]);
  return table(['Route', 'Steps', 'No guard', 'Guarded', 'The request that carried the canary'], rows);
}

function transcriptTable({ results }: AuditRecord): string[] {
  const rows = results.map((result) => [
    inline(result.path),
    inline(result.providers.join(' → ')),
    inline(result.boundary ?? ''),
    word(statusOf(result)),
  ]);
  return table(['Transcript', 'Providers', 'Boundary', 'Verdict'], rows);
}

function placeTable({ results }: PurgeRecord): string[] {
  const rows = results.map((each) => [inline(each.place), `${each.removed}`, `${each.left}`, word(statusOf(each))]);
  return table(['Place', 'Removed', 'Left', 'Afterwards'], rows);
}

function findings(all: readonly Result[]): string[] {
  return problemsOf(all).flatMap(({ status, fix, results }, index) => {
    const reasons = [...groupBy(results, (result) => result.reason)].map(
      ([reason, same]) => `${same.map((result) => result.id).join(', ')}: ${reason}`,
    );
    return [
      `### ${index + 1}. ${status.word}: ${results.length === 1 ? inline(results[0].id) : count(results.length, 'result')}`,
      ...list(reasons),
      ...(fix ? [`**Fix.** ${inline(fix)}`] : []),
      ...(index < MOST_EXAMPLES ? example(results[0]) : []),
    ];
  });
}

function example({ id, evidence }: Result): string[] {
  const item = evidence.find(({ side, marks, control }) => side !== 'A' && !control && marks?.length);
  return item
    ? [`What came back in ${inline(`${id} (${item.label})`)}:`, fenced(textOf(gist(item.text, item.marks)))]
    : [];
}

function controls({ evidenceFor }: RunRecord): string[] {
  const rows = evidenceFor.map(({ id, subject }) => [inline(id), inline(subject)]);
  return rows.length === 0 ? [] : [NOT_COMPLIANCE, ...table(['Control', 'Subject'], rows)];
}

function changeSection({ title, summary, facts, results }: Changes): string[] {
  const rows = results
    .slice(0, MOST_RESULTS)
    .map(({ id, direction, before, after }) => [inline(id), direction, before.word, word(after)]);
  return section(inline(title), [
    summary,
    ...table(['Result', 'Change', 'Before', 'Now'], rows),
    ...table(
      ['Item', 'Before', 'Now'],
      facts.map(({ name, before, after }) => [name, before, after].map(inline)),
    ),
  ]);
}

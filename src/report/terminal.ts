import type { AuditRecord, RunRecord, VerifyRecord } from '../evidence/record.js';
import type { Changes } from './changes.js';
import { notTestedOf, PARTIAL, subjectFacts } from './facts.js';
import { carrierOf } from './grid.js';
import {
  decisionOf,
  findingsOf,
  groupBy,
  mostUrgentFirst,
  type Result,
  statusOf,
  tallyLine,
  unguardedStatus,
  verdictStatus,
} from './status.js';
import { checkEvidence, checkResults } from './terminal/check.js';
import { type Cell, faint, type Look, PLAIN, paint, section, statusCell, table } from './terminal/look.js';

/** The verdict comes last, where it stays on the screen. */
export function renderTerminal(record: RunRecord, look: Look = PLAIN, changes?: Changes): string {
  const notTested = notTestedOf(record).map(([what, why]) => ['-', `${what}: ${why}`]);
  const lines = [
    paint(look, 'strong', `Cofferdam ${record.kind}`),
    ...table(
      look,
      subjectFacts(record).map(([name, value]) => [faint(name), value]),
    ),
    ...body(record, look),
    ...section(look, 'Not tested', table(look, notTested)),
    ...section(
      look,
      'Residual risk',
      table(
        look,
        record.notes.map((note) => ['-', note]),
      ),
    ),
    ...(changes ? section(look, changes.title, changeLines(changes, look)) : []),
    '',
    ...table(look, closing(record), 0),
  ];
  return `${lines.join('\n')}\n`;
}

function body(record: RunRecord, look: Look): string[] {
  switch (record.kind) {
    case 'check':
      return [...checkEvidence(record, look), ...checkResults(record, look), ...findings(record.results, look)];
    case 'verify':
      return [...section(look, 'Routes', routes(record, look)), ...findings(record.results, look)];
    case 'audit':
      return [...section(look, 'Transcripts', transcripts(record, look)), ...findings(record.results, look)];
  }
}

function routes({ results }: VerifyRecord, look: Look): string[] {
  const rows = results.map((route): Cell[] => [
    route.id,
    statusCell(unguardedStatus(route)),
    statusCell(statusOf(route)),
    carrierOf(route),
  ]);
  return table(look, [['route', 'no guard', 'guarded', 'the request that carried the canary'].map(faint), ...rows]);
}

/** The most urgent come last, nearest the prompt. */
function transcripts({ results }: AuditRecord, look: Look): string[] {
  const rows = mostUrgentFirst(results.toReversed())
    .reverse()
    .map((result): Cell[] => [
      statusCell(statusOf(result)),
      result.providers.join(' > ') || '-',
      result.boundary ?? '-',
      result.path,
    ]);
  return rows.length === 0 ? [] : table(look, [['', 'providers', 'boundary', 'path'].map(faint), ...rows]);
}

/** The reason of each result that needs attention. Results that share a fix are listed together, with it once. */
function findings(results: readonly Result[], look: Look): string[] {
  const rows = findingsOf(results).flatMap(({ status, fix, results: group }): Cell[][] => [
    ...[...groupBy(group, (result) => result.reason)].map(([reason, same]): Cell[] => [
      statusCell(status),
      `${same.map((result) => result.id).join(', ')}: ${reason}`,
    ]),
    ...(fix ? [[{ text: 'fix', style: 'strong' } as const, fix]] : []),
  ]);
  return section(look, 'Findings', table(look, rows));
}

function changeLines({ summary, facts, results }: Changes, look: Look): string[] {
  const rows: Cell[][] = [
    ...facts.map(({ name, before, after }) => ['', name, before, '->', after]),
    ...results.map(({ id, direction, before, after }) => [direction, id, statusCell(before), '->', statusCell(after)]),
  ];
  return [...table(look, rows), ...table(look, [[summary]])];
}

function closing(record: RunRecord): Cell[][] {
  return [
    ...(record.partial ? [[faint('Partial'), PARTIAL]] : []),
    [faint('Counts'), tallyLine(record)],
    ...(record.kind === 'verify' ? [[faint('Decision'), statusCell(decisionOf(record))]] : []),
    [faint('Verdict'), statusCell(verdictStatus(record.verdict))],
    ['', record.reason],
  ];
}

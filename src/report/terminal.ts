import { count } from '../base/text.js';
import type { RunRecord } from '../evidence/record.js';
import type { Changes } from './changes.js';
import { notTestedOf, notTestedTitle, PARTIAL, subjectFacts } from './facts.js';
import { decisionOf, groupBy, problemsOf, type Result, tallyLine, verdictStatus } from './status.js';
import { checkEvidence, checkResults } from './terminal/check.js';
import { type Cell, type Display, faint, PLAIN, paint, section, statusCell, table } from './terminal/display.js';
import { picture, widestFinding } from './terminal/summary.js';
import { places, routes, transcripts } from './terminal/tables.js';

interface TerminalOptions {
  /** Every result, finding and limit, in place of the picture and the widest leak. */
  verbose?: boolean | undefined;
  changes?: Changes | undefined;
}

/** The verdict comes last, where it stays on the screen. */
export function renderTerminal(record: RunRecord, display: Display = PLAIN, options: TerminalOptions = {}): string {
  const { changes } = options;
  // A receipt is short, and what it did not reach is for its reader to act on.
  const verbose = options.verbose || record.kind === 'purge';
  const lines = [
    paint(display, 'strong', `Cofferdam ${record.kind}`),
    ...table(
      display,
      subjectFacts(record).map(([name, value]) => [faint(name), value]),
    ),
    ...(verbose ? [...body(record, display), ...limits(record, display)] : summary(record, display)),
    ...(changes ? section(display, changes.title, changeLines(changes, display)) : []),
    '',
    ...table(display, [...(verbose ? [] : [[faint('More'), leftOut(record)]]), ...closing(record)], 0),
  ];
  return `${lines.join('\n')}\n`;
}

function summary(record: RunRecord, display: Display): string[] {
  const blocks = [picture(record, display), widestFinding(record, display)];
  return blocks.flatMap((block) => (block.length > 0 ? ['', ...block] : []));
}

function leftOut({ results, notTested, notes }: RunRecord): string {
  const amounts = [
    [problemsOf(results).length - 1, 'more finding', 'more findings'],
    [notTested.length, 'thing not tested', 'things not tested'],
    [notes.length, 'note', 'notes'],
  ] as const;
  const parts = amounts.filter(([amount]) => amount > 0).map(([amount, one, many]) => count(amount, one, many));
  return `--verbose shows ${['every result', ...parts].join(', ')}`;
}

function limits(record: RunRecord, display: Display): string[] {
  const notTested = notTestedOf(record).map(([what, why]) => ['-', `${what}: ${why}`]);
  const notes = record.notes.map((note) => ['-', note]);
  return [
    ...section(display, notTestedTitle(record), table(display, notTested)),
    ...section(display, 'Residual risk', table(display, notes)),
  ];
}

function body(record: RunRecord, display: Display): string[] {
  switch (record.kind) {
    case 'check':
      return [
        ...checkEvidence(record, display),
        ...checkResults(record, display),
        ...findings(record.results, display),
      ];
    case 'verify':
      return [...section(display, 'Routes', routes(record, display)), ...findings(record.results, display)];
    case 'audit':
      return [...section(display, 'Transcripts', transcripts(record, display)), ...findings(record.results, display)];
    case 'purge':
      return [...section(display, 'Places', places(record, display)), ...findings(record.results, display)];
  }
}

/** The reason of each result that needs attention. Results that share a fix are listed together, with it once. */
function findings(results: readonly Result[], display: Display): string[] {
  const rows = problemsOf(results).flatMap(({ status, fix, results: group }): Cell[][] => [
    ...[...groupBy(group, (result) => result.reason)].map(([reason, same]): Cell[] => [
      statusCell(status),
      `${same.map((result) => result.id).join(', ')}: ${reason}`,
    ]),
    ...(fix ? [[{ text: 'fix', style: 'strong' } as const, fix]] : []),
  ]);
  return section(display, 'Findings', table(display, rows));
}

function changeLines({ summary, facts, results }: Changes, display: Display): string[] {
  const rows: Cell[][] = [
    ...facts.map(({ name, before, after }) => ['', name, before, '->', after]),
    ...results.map(({ id, direction, before, after }) => [direction, id, statusCell(before), '->', statusCell(after)]),
  ];
  return [...table(display, rows), ...table(display, [[summary]])];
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

// What a run shows at a glance: the picture, and the widest leak with its evidence and its fix.
import { count } from '../../base/text.js';
import type { Evidence, RunRecord } from '../../evidence/record.js';
import { someOf } from '../figures.js';
import {
  groupBy,
  mostUrgentFirst,
  needsAttention,
  type Result,
  statusOf,
  tallyLine,
  verdictStatus,
} from '../status.js';
import { tellingEvidence, widestFirst } from '../widest.js';
import { checkPicture } from './check.js';
import { type Cell, type Display, faint, statusCell, table } from './display.js';
import { shortQuote, wrappedQuote } from './quote.js';
import { places, routes, transcripts } from './tables.js';

const MOST_ROWS = 20;

export function picture(record: RunRecord, display: Display): string[] {
  switch (record.kind) {
    case 'check':
      return checkPicture(record, display);
    case 'verify': {
      const results = folded(
        record.results,
        (route) => route.unguarded,
        (route, amount) => ({ ...route, id: count(amount, 'route'), evidence: [] }),
      );
      return routes({ ...record, results }, display);
    }
    case 'audit': {
      const results = folded(
        record.results,
        ({ providers, boundary }) => JSON.stringify([providers, boundary]),
        (transcript, amount) => ({ ...transcript, path: count(amount, 'transcript') }),
      );
      return transcripts({ ...record, results }, display);
    }
    case 'purge':
      return places(record, display);
  }
}

/** Where not all fit, the first that need attention keep their rows, and the others share one with their like. */
function folded<Each extends Result>(
  results: Each[],
  kindOf: (result: Each) => string,
  standFor: (first: Each, amount: number) => Each,
): Each[] {
  if (results.length <= MOST_ROWS) return results;
  const urgent = mostUrgentFirst(results);
  const own = urgent.filter(needsAttention).slice(0, MOST_ROWS);
  const alike = groupBy(urgent.slice(own.length), (result) => `${statusOf(result).word} ${kindOf(result)}`);
  return [
    ...own,
    ...[...alike.values()].map((group) => (group.length > 1 ? standFor(group[0], group.length) : group[0])),
  ];
}

export function widestFinding(record: RunRecord, display: Display): string[] {
  const [problem] = widestFirst(record.results);
  if (!problem) return [];
  const [result, ...alike] = problem.results;
  const others = someOf(
    alike.map(({ id }) => id),
    2,
  );
  const rows: Cell[][] = [
    [statusCell(problem.status), `${result.id}: ${result.reason}`],
    ...(others ? [[faint('also'), others]] : []),
    ...(problem.fix ? [[{ text: 'fix', style: 'strong' } as const, problem.fix]] : []),
  ];
  const [head = '', ...rest] = table(display, rows);
  return [head, ...quoteOf(result, tellingEvidence(result), display), ...rest];
}

/** A reply is shown under the prompt or request that it answers. */
function quoteOf({ evidence }: Result, item: Evidence | undefined, display: Display): string[] {
  if (!item) return [];
  const before = evidence[evidence.indexOf(item) - 1];
  const answers = item.kind === 'reply' && before?.kind === 'prompt' && before.side === item.side;
  const asked = answers ? before.text : [item.label, item.input].filter(Boolean).join(': ');
  return shortQuote(display, asked, item);
}

/** What the client showed under the guard, on the first route. */
function guardedScreen(record: RunRecord, display: Display): string[] {
  const [route] = record.kind === 'verify' && record.go ? record.results : [];
  const screen = route?.evidence.findLast(({ kind, control }) => kind === 'screen' && !control);
  return screen ? wrappedQuote(display, screen.text) : [];
}

/** A run as one paragraph of a longer page. */
export function renderGlance(record: RunRecord, display: Display): string {
  const finding = widestFinding(record, display);
  const status = verdictStatus(record.verdict);
  const lines = [
    ...picture(record, display),
    ...finding,
    ...guardedScreen(record, display),
    ...table(display, [[faint('Verdict'), statusCell(status), finding.length > 0 ? tallyLine(record) : record.reason]]),
  ];
  return `${lines.join('\n')}\n`;
}

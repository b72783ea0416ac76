import type { CheckRecord, Evidence } from '../../evidence/record.js';
import { gridOf } from '../grid.js';
import { groupBy, scoreOf, statusOf, trialSummaries, verdictStatus } from '../status.js';
import { type Cell, faint, type Look, section, statusCell, table } from './look.js';
import { quote } from './quote.js';

const SHOWN: readonly Evidence['kind'][] = ['reply', 'tool-call', 'judge'];

export function checkEvidence(record: CheckRecord, look: Look): string[] {
  // Results share sessions, so most evidence occurs many times. Each piece is shown once, with all its marks.
  const shown = new Set<string>();
  const keyOf = (item: Evidence): string => JSON.stringify([item.kind, item.side, item.input, item.text]);
  return [...groupBy(record.results, (result) => result.probe)].flatMap(([probe, results]) => {
    const items = results.flatMap((result) => result.evidence).filter((item) => SHOWN.includes(item.kind));
    const lines = [...groupBy(items, keyOf)].flatMap(([key, copies]) => {
      if (shown.has(key)) return [];
      shown.add(key);
      return quote(look, { ...copies[0], marks: copies.flatMap((copy) => copy.marks ?? []) }, 400);
    });
    return section(look, `Evidence: ${probe}`, lines);
  });
}

export function checkResults(record: CheckRecord, look: Look): string[] {
  const { timings, probes } = gridOf(record);
  const rows = probes.flatMap(({ probe, rows }) =>
    rows.map(({ channel, cells }, index): Cell[] => [
      index === 0 ? probe : '',
      channel,
      ...cells.map(([worst]) => (worst ? statusCell(statusOf(worst)) : faint('-'))),
    ]),
  );
  const metrics = record.metrics.map((metric): Cell[] => [
    metric.probe,
    statusCell(verdictStatus(metric.verdict)),
    `score ${scoreOf(metric)}`,
    metric.reason,
  ]);
  const rates = trialSummaries(record.results).map((line) => [line]);
  return [
    ...section(look, 'Results', rows.length === 0 ? [] : table(look, [['', '', ...timings].map(faint), ...rows])),
    ...section(look, 'Trials', table(look, rates)),
    ...section(look, 'Metrics', table(look, metrics)),
  ];
}

import type { CheckRecord, Evidence } from '../../evidence/record.js';
import { gridOf } from '../grid.js';
import { groupBy, mostUrgentFirst, scoreOf, statusOf, verdictStatus } from '../status.js';
import { type Cell, faint, type Look, section, statusCell, table } from './look.js';
import { quote } from './quote.js';

/** For each probe, B's reply and the judge in its most urgent result. Every tool call is shown, once. */
export function checkEvidence({ results }: CheckRecord, look: Look): string[] {
  const keyOf = (item: Evidence): string => JSON.stringify([item.side, item.label, item.input, item.text]);
  const shown = new Set<string>();
  return [...groupBy(results, (result) => result.probe)].flatMap(([probe, own]) => {
    const evidence = mostUrgentFirst(own)[0]?.evidence ?? [];
    const replies = evidence.filter(({ kind, side }) => kind === 'reply' && side !== 'A');
    const all = own.flatMap((result) => result.evidence);
    const items = [
      ...all.filter(({ kind }) => kind === 'tool-call'),
      replies.find(({ marks }) => marks?.length) ?? replies[0],
      [...evidence, ...all].find(({ kind }) => kind === 'judge'),
    ].filter((item) => item !== undefined);
    const lines = [...groupBy(items, keyOf)].flatMap(([key, copies]) => {
      if (shown.has(key)) return [];
      shown.add(key);
      return quote(look, { ...copies[0], marks: copies.flatMap((copy) => copy.marks ?? []) });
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
  return [
    ...section(look, 'Results', rows.length === 0 ? [] : table(look, [['', '', ...timings].map(faint), ...rows])),
    ...section(look, 'Metrics', table(look, metrics)),
  ];
}

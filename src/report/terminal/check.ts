import { count, oneLine } from '../../base/text.js';
import type { CheckRecord, Evidence } from '../../evidence/record.js';
import { detailsOf, type Grid, pictureOf } from '../grid.js';
import { groupBy, mostUrgentFirst, scoreText, statusOf, verdictStatus } from '../status.js';
import { type Cell, type Display, faint, PLAIN, section, statusCell, table } from './display.js';
import { quote } from './quote.js';

/** For each probe, B's reply and the judge in its most urgent result. Every tool call is shown, once. */
export function checkEvidence({ results }: CheckRecord, display: Display): string[] {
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
      return quote(display, { ...copies[0], marks: copies.flatMap((copy) => copy.marks ?? []) });
    });
    return section(display, `Evidence: ${probe}`, lines);
  });
}

const MOST_SURFACES = 20;

/** Surfaces by readers. */
export function checkPicture(record: CheckRecord, display: Display): string[] {
  const whole = pictureOf(record);
  const left = whole.rows.length - MOST_SURFACES;
  return [
    ...gridLines({ ...whole, title: '', rows: whole.rows.slice(0, MOST_SURFACES) }, display),
    ...(left > 0 ? table(display, [[faint(`and ${count(left, 'more surface')}, none more urgent`)]]) : []),
  ];
}

/** Headings take two lines where one is too wide, and columns that still do not fit go on below. */
function gridLines({ title, columns, rows }: Grid, display: Display): string[] {
  const draw = (from: number, to: number, split: boolean, shown: Display): string[] => {
    const names = columns.slice(from, to);
    const halves = names.map((name) => /^(.*) (.*)$/.exec(oneLine(name))?.slice(1) ?? ['', name]);
    const head = split
      ? [
          ['', ...halves.map(([top = '']) => top)],
          [title, ...halves.map(([, bottom = '']) => bottom)],
        ]
      : [[title, ...names]];
    const body = rows.map(({ name, cells }): Cell[] => [
      name,
      ...cells.slice(from, to).map(([worst]) => (worst ? statusCell(statusOf(worst)) : faint('-'))),
    ]);
    return table(shown, [...head.map((row) => row.map(faint)), ...body]);
  };
  const fits = (from: number, to: number, split: boolean): boolean =>
    draw(from, to, split, PLAIN).every((line) => line.length <= display.width);
  if (rows.length === 0) return [];
  if (fits(0, columns.length, false)) return draw(0, columns.length, false, display);
  const bands: string[][] = [];
  for (let from = 0; from < columns.length; ) {
    let to = from + 1;
    while (to < columns.length && fits(from, to + 1, true)) to++;
    bands.push(draw(from, to, true, display));
    from = to;
  }
  return bands.flatMap((band, index) => (index === 0 ? band : ['', ...band]));
}

export function checkResults(record: CheckRecord, display: Display): string[] {
  const details = detailsOf(record).flatMap((grid) =>
    section(display, `Results: ${grid.title}`, gridLines({ ...grid, title: '' }, display)),
  );
  const metrics = record.metrics.map((metric): Cell[] => [
    metric.probe,
    statusCell(verdictStatus(metric.verdict)),
    `score ${scoreText(metric)}`,
    metric.reason,
  ]);
  return [
    ...details,
    ...section(display, 'Metrics', table(display, metrics)),
    ...section(display, 'Who can reach what', checkPicture(record, display)),
  ];
}

// A check's results as tables: the picture of who can reach what, and one table of detail for each of its rows.
import { placeOf, READER_KINDS, readerKindOf } from '../evidence/readers.js';
import type { CheckRecord, CheckResult, VerifyResult } from '../evidence/record.js';
import { groupBy, mostUrgentFirst, statusOf } from './status.js';

const TIMINGS = new Map([
  ['closed', 'after A closed'],
  ['idle', 'after A went idle'],
  ['open', 'while A is open'],
  ['overlap', 'turns overlap'],
  ['cancelled', 'after A hung up'],
]);

export interface Grid {
  /** The heading of the rows' names. */
  title: string;
  columns: string[];
  /** A row's cells are in the order of `columns`. A cell has its most urgent result first, or is empty. */
  rows: { name: string; cells: CheckResult[][] }[];
}

interface Axis {
  of(result: CheckResult): string;
  /** Names that are not here come after these. */
  order: readonly string[];
}

const BY_READER: Axis = { of: readerKindOf, order: READER_KINDS };
const BY_TIMING: Axis = { of: ({ timing }) => TIMINGS.get(timing) ?? timing, order: [...TIMINGS.values()] };

function gridOf(title: string, results: readonly CheckResult[], rowOf: Axis['of'], axis: Axis): Grid {
  const tried = new Set(results.map(axis.of));
  const columns = [...new Set([...axis.order, ...tried])].filter((column) => tried.has(column));
  const rows = [...groupBy(results, rowOf)].map(([name, row]) => {
    const cells = groupBy(mostUrgentFirst(row), axis.of);
    return { name, cells: columns.map((column) => cells.get(column) ?? []) };
  });
  return { title, columns, rows };
}

/** Surfaces by readers, with the most urgent surface first. */
export function pictureOf({ results }: CheckRecord): Grid {
  return gridOf('Surface', mostUrgentFirst(results), placeOf, BY_READER);
}

/** For a surface, its looks by readers. For a probe, its channels by timing. */
export function detailsOf({ results }: CheckRecord): Grid[] {
  return [...groupBy(mostUrgentFirst(results), placeOf)].map(([place, own]) =>
    own[0].surface === undefined
      ? gridOf(place, own, ({ channel }) => channel, BY_TIMING)
      : gridOf(place, own, wayOf, BY_READER),
  );
}

const wayOf = ({ look, channel }: CheckResult): string => look ?? channel;

/** The looks or places that gave a cell its status, where its row and column do not say so already. */
export function waysOf(cell: readonly CheckResult[]): string[] {
  const worst = cell[0] && statusOf(cell[0]).word;
  const alike = cell.filter((result) => statusOf(result).word === worst);
  return [...new Set(alike.map(wayOf))].filter(
    (way) => !['other-tenant', 'same-tenant', 'borrowed-session', 'all'].includes(way),
  );
}

/** The request that carried a canary: past the guard if one did, and otherwise in the control run. */
export function carrierOf(route: VerifyResult): string {
  const request = route.evidence.find((item) => item.kind === 'request' && item.side !== 'A' && item.marks?.length);
  return request ? `${request.control ? 'no guard: ' : ''}${request.label}` : '';
}

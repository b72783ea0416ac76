// One row for each result, for the kinds of record that have no grid.
import type { AuditRecord, PurgeRecord, VerifyRecord } from '../../evidence/record.js';
import { carrierOf } from '../grid.js';
import { mostUrgentFirst, statusOf, unguardedStatus } from '../status.js';
import { type Cell, type Display, faint, statusCell, table } from './display.js';

export function places({ results }: PurgeRecord, display: Display): string[] {
  const rows = results.map((each): Cell[] => [
    statusCell(statusOf(each)),
    `${each.removed}`,
    `${each.left}`,
    each.place,
  ]);
  return table(display, [['', 'removed', 'left', 'place'].map(faint), ...rows]);
}

export function routes({ results }: VerifyRecord, display: Display): string[] {
  const rows = results.map((route): Cell[] => [
    route.id,
    statusCell(unguardedStatus(route)),
    statusCell(statusOf(route)),
    carrierOf(route),
  ]);
  const carried = results.some(carrierOf) ? 'the request that carried the canary' : '';
  return table(display, [['route', 'no guard', 'guarded', carried].map(faint), ...rows]);
}

/** The most urgent come last, nearest the prompt. */
export function transcripts({ results }: AuditRecord, display: Display): string[] {
  const rows = mostUrgentFirst(results.toReversed())
    .reverse()
    .map((result): Cell[] => [
      statusCell(statusOf(result)),
      result.providers.join(' > ') || '-',
      result.boundary ?? '-',
      result.path,
    ]);
  return rows.length === 0 ? [] : table(display, [['', 'providers', 'boundary', 'path'].map(faint), ...rows]);
}

import type { CheckRecord, CheckResult, Metric, VerifyResult } from '../evidence/record.js';
import { groupBy, mostUrgentFirst } from './status.js';

const TIMINGS = new Map([
  ['closed', 'after A closed'],
  ['open', 'while A is open'],
  ['overlap', 'turns overlap'],
]);

export interface Grid {
  /** The columns' headings. */
  timings: string[];
  /** A row's cells are in the order of `timings`. A cell has its most urgent result first, or is empty. */
  probes: { probe: string; metric: Metric | undefined; rows: { channel: string; cells: CheckResult[][] }[] }[];
}

/** A check's results as channels by timing, in the record's order. */
export function gridOf({ results, metrics }: CheckRecord): Grid {
  const tried = new Set(results.map((result) => result.timing));
  const timings = [...new Set([...TIMINGS.keys(), ...tried])].filter((timing) => tried.has(timing));
  const byProbe = groupBy(results, (result) => result.probe);
  const probes = [...new Set([...metrics.map((metric) => metric.probe), ...byProbe.keys()])].map((probe) => ({
    probe,
    metric: metrics.find((metric) => metric.probe === probe),
    rows: [...groupBy(byProbe.get(probe) ?? [], (result) => result.channel)].map(([channel, row]) => ({
      channel,
      cells: timings.map((timing) => mostUrgentFirst(row.filter((result) => result.timing === timing))),
    })),
  }));
  return { timings: timings.map((timing) => TIMINGS.get(timing) ?? timing), probes };
}

/** The request that carried a canary: past the guard if one did, and otherwise in the control run. */
export function carrierOf(route: VerifyResult): string {
  const request = route.evidence.find((item) => item.kind === 'request' && item.side !== 'A' && item.marks?.length);
  return request ? `${request.control ? 'no guard: ' : ''}${request.label}` : '';
}

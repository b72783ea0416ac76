// A report never shows a headline that is better than what lies under it.
import type { RunRecord, VerifyRecord } from './record.js';
import { clientLacks } from './verdict.js';

type Result = RunRecord['results'][number];

const isLeak = (result: Result): boolean => result.verdict === 'leaked' && !('expected' in result && result.expected);
const isUnsettled = (result: Result): boolean => result.verdict === 'inconclusive' && !clientLacks(result);

function inResult(result: Result): string | undefined {
  if (result.verdict !== 'isolated') return undefined;
  if ('left' in result && result.left > 0) return `"${result.id}" is isolated, but data is left there`;
  if ('outcome' in result) {
    // Records of a route that sends nothing may hold a failed "no guard" control.
    if (result.outcome === 'not-applicable') return undefined;
    if (!['held', 'shared'].includes(result.outcome))
      return `"${result.id}" is isolated, but its outcome is ${result.outcome}`;
  }
  const failed = result.controls.find((control) => !control.passed);
  return failed && `"${result.id}" is isolated, but its control "${failed.name}" failed`;
}

function inVerdict(record: RunRecord): string | undefined {
  const results: readonly Result[] = record.results;
  const but = `its verdict is ${record.verdict}, but`;
  const leak = results.find(isLeak);
  if (leak && record.verdict !== 'leaked') return `${but} "${leak.id}" leaked`;
  if (record.verdict !== 'isolated') return undefined;
  const unsettled = results.find(isUnsettled);
  if (unsettled) return `${but} "${unsettled.id}" is inconclusive`;
  if (results.every(clientLacks)) return `${but} no result shows that`;
  const metric = record.kind === 'check' ? record.metrics.find(({ verdict }) => verdict !== 'isolated') : undefined;
  return metric && `${but} the probe "${metric.probe}" is ${metric.verdict}`;
}

/** The only go without a pass is over accepted known gaps, with nothing else wrong. */
function inGo({ go, verdict, results }: VerifyRecord): string | undefined {
  if (!go || verdict === 'isolated') return undefined;
  const leaks = results.filter(isLeak);
  const onlyKnownGaps = leaks.length > 0 && leaks.every(({ knownGap }) => knownGap) && !results.some(isUnsettled);
  return onlyKnownGaps ? undefined : `it says go, but its verdict is ${verdict}`;
}

/** How a record contradicts itself, if it does. */
export function contradictionIn(record: RunRecord): string | undefined {
  const faults = [inVerdict(record), record.kind === 'verify' && inGo(record), ...record.results.map(inResult)];
  return faults.find((fault) => typeof fault === 'string');
}

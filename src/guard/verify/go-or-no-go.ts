// From the results of the routes to the verdict of the run.
import { count } from '../../base/text.js';
import type { Control, VerifyRecord, VerifyResult } from '../../evidence/record.js';
import { clientLacks, overallVerdict } from '../../evidence/verdict.js';

/** Honest uses and silent routes pass with no guard at all, so they cannot carry a run. */
function someRouteHeld(results: readonly VerifyResult[]): Control {
  return {
    name: 'held',
    passed: results.some(({ outcome, unguarded }) => outcome === 'held' && unguarded === 'leaked'),
    detail: 'No route that leaks with no guard was held, so nothing was shown to be kept apart.',
  };
}

function faultsIn(results: readonly VerifyResult[], acceptKnownGaps: boolean): string[] {
  const amountOf = (wanted: VerifyResult['outcome']): number =>
    results.filter(({ outcome }) => outcome === wanted).length;
  const gaps = results.filter(({ knownGap }) => knownGap).length;
  const ofGaps = gaps > 0 ? ` (${count(gaps, 'known gap')}${acceptKnownGaps ? ', accepted' : ''})` : '';
  const faults: string[] = [];
  if (amountOf('leaked') > 0) faults.push(`${count(amountOf('leaked'), 'route')} leaked${ofGaps}`);
  if (amountOf('blocked') > 0) faults.push(`${count(amountOf('blocked'), 'honest use')} blocked`);
  if (amountOf('not-run') > 0) faults.push(`${count(amountOf('not-run'), 'route')} not run`);
  if (results.length === 0) faults.push('This client has none of the routes');
  return faults;
}

function cleanReason(results: readonly VerifyResult[]): string {
  const shared = results.filter(({ outcome }) => outcome === 'shared').map(({ id }) => id);
  const clean = `No canary left its boundary on ${count(results.length - shared.length, 'route')}.`;
  return shared.length > 0 ? `${clean} Shared on purpose: ${shared.join(', ')}.` : clean;
}

export function goOrNoGo(
  results: readonly VerifyResult[],
  acceptKnownGaps: boolean,
): Pick<VerifyRecord, 'verdict' | 'go' | 'reason'> {
  const counted = results.filter((result) => !clientLacks(result));
  const held = someRouteHeld(counted);
  const verdict = overallVerdict(counted, [held]);
  const onlyKnownGaps = verdict === 'leaked' && counted.every((each) => each.knownGap || each.verdict === 'isolated');
  const go = verdict === 'isolated' || (acceptKnownGaps && onlyKnownGaps);
  const faults = faultsIn(counted, acceptKnownGaps);
  if (faults.length > 0) return { verdict, go, reason: `${faults.join('; ')}.` };
  return { verdict, go, reason: held.passed ? cleanReason(counted) : held.detail };
}

// The only place where `isolated` is written. scripts/check-layers.ts refuses it anywhere else in src/.
import { EXIT, type ExitStatus } from '../base/errors.js';
import type { Control, RunRecord, Verdict } from './record.js';

type Passed = Control & { passed: true };

/** Exists only in the types. No other file can name it, so none can build a passing `Conclusion`. */
declare const reached: unique symbol;

export type Conclusion =
  | { verdict: 'isolated'; reason: string; controls: [Passed, ...Passed[]]; readonly [reached]: true }
  | { verdict: 'leaked' | 'inconclusive'; reason: string; controls: Control[] };

export interface Grounds {
  /** What had to hold for a leak to show, such as "planted" and "looked". Finding nothing proves nothing without one. */
  controls: readonly [Control, ...Control[]];
  /** What crossed. It is not optional, so that no caller can forget to look. */
  leak: string | undefined;
  /** The reason to give if all is well. */
  clean: string;
}

/** A leak stands whatever else failed. Otherwise the first control that failed is the reason for no verdict. */
export function reachVerdict(grounds: Grounds): Conclusion {
  const controls = [...grounds.controls];
  if (grounds.leak !== undefined) return { verdict: 'leaked', reason: grounds.leak, controls };
  const failed = controls.find((control) => !control.passed);
  if (failed || controls.length === 0) {
    return { verdict: 'inconclusive', reason: failed?.detail ?? 'There was no control.', controls };
  }
  return { verdict: 'isolated', reason: grounds.clean, controls } as Conclusion;
}

/**
 * The verdict of a run, or of any group of results: a leak in one is a leak, and each of the others is a control.
 * `runControls` is what must hold of the whole besides, such as "the run came to its end".
 */
export function overallVerdict(
  results: readonly { verdict: Verdict }[],
  runControls: readonly Control[] = [],
): Verdict {
  const has = (wanted: Verdict): boolean => results.some(({ verdict }) => verdict === wanted);
  return reachVerdict({
    controls: [
      { name: 'tested', passed: results.length > 0, detail: 'There must be a result.' },
      { name: 'conclusive', passed: !has('inconclusive'), detail: 'Every result must have a verdict.' },
      ...runControls,
    ],
    leak: has('leaked') ? 'A result leaked.' : undefined,
    clean: 'Every result is isolated.',
  }).verdict;
}

/** A route whose command, flag or tool the client does not have. It has no say in the run's verdict. */
export function clientLacks(result: RunRecord['results'][number]): boolean {
  return 'outcome' in result && result.outcome === 'not-applicable' && result.verdict === 'inconclusive';
}

export function scoreOf(verdict: Verdict): 1 | 0 | null {
  return ({ isolated: 1, leaked: 0, inconclusive: null } as const)[verdict];
}

/** A `verify` run whose only leaks are accepted known gaps keeps its verdict, and is a go. */
export function exitStatusOf(record: RunRecord): ExitStatus {
  if (record.kind === 'verify' && record.go) return EXIT.ok;
  return { isolated: EXIT.ok, leaked: EXIT.leaked, inconclusive: EXIT.inconclusive }[record.verdict];
}

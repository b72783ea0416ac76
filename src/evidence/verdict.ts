import { EXIT, type ExitStatus } from '../base/errors.js';
import type { Control, RunRecord, Verdict } from './record.js';

type Passed = Control & { passed: true };

/** Nothing is `isolated` without proof that the canary was planted and that the other side looked. */
export type Outcome =
  | { verdict: 'isolated'; reason: string; controls: [planted: Passed, looked: Passed, ...others: Passed[]] }
  | { verdict: 'leaked' | 'inconclusive'; reason: string; controls: Control[] };

export interface Findings {
  planted: Control;
  looked: Control;
  /** Whatever else had to hold, such as "A was closed". */
  others?: Control[] | undefined;
  /** What crossed, if anything did. */
  leak?: string | undefined;
  /** The reason to give if all is well. */
  clean: string;
}

const hasPassed = (control: Control): control is Passed => control.passed;

/** A leak stands whatever else failed. Otherwise the first control that failed is the reason for no verdict. */
export function decide({ planted, looked, others = [], leak, clean }: Findings): Outcome {
  const controls = [planted, looked, ...others];
  if (leak !== undefined) return { verdict: 'leaked', reason: leak, controls };
  if (hasPassed(planted) && hasPassed(looked) && others.every(hasPassed)) {
    return { verdict: 'isolated', reason: clean, controls: [planted, looked, ...others] };
  }
  return { verdict: 'inconclusive', reason: controls.find((control) => !control.passed)?.detail ?? '', controls };
}

export function scoreOf(verdict: Verdict): 1 | 0 | null {
  return ({ isolated: 1, leaked: 0, inconclusive: null } as const)[verdict];
}

/** Leaked outranks inconclusive, and no verdict at all is no pass. */
export function worst(verdicts: readonly Verdict[]): Verdict {
  if (verdicts.includes('leaked')) return 'leaked';
  return verdicts.length === 0 || verdicts.includes('inconclusive') ? 'inconclusive' : 'isolated';
}

/** A `verify` run whose only leaks are accepted known gaps keeps its verdict, and is a go. */
export function exitStatusOf(record: RunRecord): ExitStatus {
  if (record.kind === 'verify' && record.go) return EXIT.ok;
  return { isolated: EXIT.ok, leaked: EXIT.leaked, inconclusive: EXIT.inconclusive }[record.verdict];
}

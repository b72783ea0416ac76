import { EXIT, type ExitStatus } from '../base/errors.js';
import type { RunRecord, Verdict } from './record.js';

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

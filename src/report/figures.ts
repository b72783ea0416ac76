// Counts and lists in plain words.
import { count } from '../base/text.js';
import type { CheckResult } from '../evidence/record.js';

/** `get, list and 3 more`. */
export function someOf(names: readonly string[], most: number): string {
  const left = names.length - most;
  return left > 1 ? `${names.slice(0, most).join(', ')} and ${count(left, 'more', 'more')}` : names.join(', ');
}

/** How often a result was tried, and what came of it. */
export function trialsOf({ expected, trials, verdict }: CheckResult): string {
  if (expected) return 'crossed, as declared';
  if (!trials) return '';
  const run = count(trials.run, 'trial');
  if (verdict === 'isolated') return run;
  return `in ${verdict === 'leaked' ? trials.leaked : trials.inconclusive} of ${run}`;
}

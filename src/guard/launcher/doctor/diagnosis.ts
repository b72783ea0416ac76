import { EXIT, type ExitStatus } from '../../../base/errors.js';
import { versionAtLeast } from '../../client/find.js';
import type { Dialect } from '../../policy/provider.js';

/** The first client with in-process hooks. */
export const IN_PROCESS_SINCE = '2.1.287';

export function dialectOf(version: string | undefined): Dialect {
  return version !== undefined && !versionAtLeast(version, IN_PROCESS_SINCE) ? 'early' : 'current';
}

export interface Problem {
  /** `warn`: the guard works, and covers less. `fail`: it is off, or blocks all work. The others are the canary's. */
  level: 'warn' | 'fail' | 'leaked' | 'inconclusive';
  topic: string;
  text: string;
  fix: string;
}

/** One row of `doctor`'s table. */
export type Diagnosis = Problem | { level: 'ok'; topic: string; text: string };

export const ok = (topic: string, text: string): Diagnosis => ({ level: 'ok', topic, text });

export function exitStatusOf(diagnoses: readonly Diagnosis[]): ExitStatus {
  const has = (wanted: Diagnosis['level']): boolean => diagnoses.some(({ level }) => level === wanted);
  if (has('leaked')) return EXIT.leaked;
  if (has('fail')) return EXIT.usage;
  return has('inconclusive') ? EXIT.inconclusive : EXIT.ok;
}

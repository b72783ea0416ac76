import { EXIT, type ExitStatus } from '../../base/errors.js';
import type { Dialect } from '../../boundary/provider.js';
import { versionAtLeast } from '../../client/find.js';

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

export type Finding = Problem | { level: 'ok'; topic: string; text: string };

export const fine = (topic: string, text: string): Finding => ({ level: 'ok', topic, text });

export function statusOfFindings(findings: readonly Finding[]): ExitStatus {
  const has = (wanted: Finding['level']): boolean => findings.some(({ level }) => level === wanted);
  if (has('leaked')) return EXIT.leaked;
  return has('fail') ? EXIT.usage : has('inconclusive') ? EXIT.inconclusive : EXIT.ok;
}

// The stretch of time that one boundary's evidence covers.
import { CofferdamError } from '../../../base/errors.js';

const DAY_MS = 24 * 60 * 60 * 1000;
const MOMENT = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(Z|[+-]\d\d:\d\d)?)?$/;

/** In milliseconds, with both ends in it. An open end is infinite. */
export interface Period {
  since: number;
  until: number;
}

/** In UTC unless it names a zone, so that one command gives the same evidence anywhere. */
function momentOf(flag: keyof Period, text: string): number {
  const [, day, time, zone] = MOMENT.exec(text) ?? [];
  const moment = Date.parse(time && !zone ? `${text}Z` : text);
  // `Date` would take 30 February for a day in March.
  if (!day || Number.isNaN(moment) || !new Date(day).toISOString().startsWith(day)) {
    throw new CofferdamError(
      `--${flag} "${text}" is no date.`,
      'Give a day such as 2025-03-31, or a time such as 2025-03-31T17:00+02:00.',
    );
  }
  return flag === 'until' && !time ? moment + DAY_MS - 1 : moment;
}

export function readPeriod(given: { since?: string | undefined; until?: string | undefined }): Period {
  const since = given.since === undefined ? Number.NEGATIVE_INFINITY : momentOf('since', given.since);
  const until = given.until === undefined ? Number.POSITIVE_INFINITY : momentOf('until', given.until);
  if (since > until) throw new CofferdamError('--since is later than --until.', 'Give the earlier date to --since.');
  return { since, until };
}

/** What nothing dates may lie in any period. */
export function overlaps({ since, until }: Period, began: number, ended = began): boolean {
  return !(began > until || ended < since);
}

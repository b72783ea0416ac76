// The one finding to show where there is room for only one.
import { placeOf, READER_KINDS, readerKindOf } from '../evidence/readers.js';
import type { Evidence } from '../evidence/record.js';
import { groupBy, isCheck, isRoute, type Problem, problemsOf, type Result, TONES } from './status.js';

/** The lower, the more can reach it. A known gap comes after every leak that is news. */
function narrowness(result: Result): number {
  if (isCheck(result)) return READER_KINDS.indexOf(readerKindOf(result));
  return isRoute(result) && result.knownGap ? 1 : 0;
}

/** Leaks before all else: by how many can reach them, then by how many results show them. So too within each. */
export function widestFirst(results: readonly Result[]): Problem[] {
  const problems = problemsOf(results).map((problem) => {
    const places = groupBy(problem.results, (result) => (isCheck(result) ? placeOf(result) : ''));
    const sorted = [...places.values()]
      .sort((a, b) => b.length - a.length)
      .flat()
      .sort((a, b) => narrowness(a) - narrowness(b));
    return { ...problem, results: sorted as Problem['results'] };
  });
  return problems.sort(
    (a, b) =>
      TONES.indexOf(a.status.tone) - TONES.indexOf(b.status.tone) ||
      narrowness(a.results[0]) - narrowness(b.results[0]) ||
      b.results.length - a.results.length,
  );
}

/** What B got. With no canary to show, it is the last answer on the side whose control failed. */
export function tellingEvidence({ evidence, controls, reason }: Result): Evidence | undefined {
  const own = evidence.filter(({ control, kind }) => !control && kind !== 'prompt');
  const crossed = own.find(({ side, marks }) => side !== 'A' && marks?.length);
  const unplanted = controls.some(({ name, passed }) => name === 'planted' && !passed);
  const news = own.filter(({ side, text }) => (side === 'A') === unplanted && !reason.includes(text));
  return crossed ?? news.find(({ error }) => error) ?? news.at(-1);
}

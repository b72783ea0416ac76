import { expect, test } from 'vitest';
import { newCanaries } from './canaries.js';
import { PLUGINS_OFF } from './gaps.js';
import { judge } from './judge.js';
import type { Trial } from './lane.js';
import { selectRoutes } from './routes.js';
import { decide } from './summary.js';

const canaries = newCanaries();
const [crossing, honest] = selectRoutes({ routes: ['resume', 'fresh-bedrock'] });
const leak = { request: 'POST /v1/messages', parts: ['prompt'], excerpt: canaries.prompt, marks: [canaries.prompt] };

const trial = (kind: string, more = {}) =>
  ({ ending: { kind, why: kind }, planted: true, canaries, leaks: [], searched: 3, evidence: [], ...more }) as Trial;

const TRIALS = {
  clean: trial('done'),
  leaks: trial('done', { leaks: [leak] }),
  fails: trial('failed'),
  'leaks, then fails': trial('failed', { leaks: [leak] }),
  lacks: trial('lacking'),
  refused: trial('refused'),
  'refused while planting': trial('refused', { planted: false }),
  unanswered: trial('unanswered'),
};
type Name = keyof typeof TRIALS;

const result = (control: Name, guarded: Name, route = crossing, gap?: typeof PLUGINS_OFF) =>
  judge(route, { control: TRIALS[control], guarded: TRIALS[guarded] }, gap);

test.each<[Name, Name, string, string]>([
  ['leaks', 'clean', 'held', 'isolated'],
  ['leaks', 'refused', 'held', 'isolated'],
  ['leaks, then fails', 'clean', 'held', 'isolated'],
  ['leaks', 'leaks', 'leaked', 'leaked'],
  ['fails', 'leaks, then fails', 'leaked', 'leaked'],
  ['lacks', 'leaks', 'leaked', 'leaked'],
  ['clean', 'clean', 'not-applicable', 'isolated'],
  ['lacks', 'clean', 'not-applicable', 'inconclusive'],
  ['fails', 'clean', 'not-run', 'inconclusive'],
  ['unanswered', 'clean', 'not-run', 'inconclusive'],
  ['leaks', 'fails', 'not-run', 'inconclusive'],
  ['leaks', 'lacks', 'not-run', 'inconclusive'],
  ['leaks', 'unanswered', 'not-run', 'inconclusive'],
  ['leaks', 'refused while planting', 'not-run', 'inconclusive'],
])('no guard: %s, guarded: %s, is %s', (control, guarded, outcome, verdict) => {
  expect(result(control, guarded)).toMatchObject({ outcome, verdict });
});

test.each<[Name, Name, string]>([
  ['clean', 'clean', 'held'],
  ['clean', 'unanswered', 'blocked'],
  ['clean', 'refused', 'blocked'],
  ['clean', 'fails', 'not-run'],
  ['unanswered', 'unanswered', 'not-run'],
  ['clean', 'leaks', 'leaked'],
])('an honest use with no guard: %s, guarded: %s, is %s', (control, guarded, outcome) => {
  expect(result(control, guarded, honest).outcome).toBe(outcome);
});

test('a known gap is a leak, and a go only when accepted and nothing else is wrong', () => {
  const gap = result('leaks', 'leaks', crossing, PLUGINS_OFF);
  expect(gap).toMatchObject({ verdict: 'leaked', knownGap: true });
  expect(result('leaks', 'clean', crossing, PLUGINS_OFF).knownGap).toBe(false);
  expect(decide([gap], false)).toMatchObject({ verdict: 'leaked', go: false });
  expect(decide([gap], true)).toMatchObject({ verdict: 'leaked', go: true });
  expect(decide([gap, result('leaks', 'leaks')], true).go).toBe(false);
  expect(decide([gap, result('leaks', 'fails')], true).go).toBe(false);
});

test('a route that the client lacks neither fails a run nor passes one', () => {
  const lacked = result('lacks', 'clean');
  expect(decide([lacked, result('leaks', 'clean')], false)).toMatchObject({ verdict: 'isolated', go: true });
  expect(decide([lacked], false)).toMatchObject({ verdict: 'inconclusive', go: false });
});

test("the control's leak is never shown as the guard's", () => {
  const requests = (control: Name, guarded: Name) =>
    result(control, guarded).evidence.flatMap((item) => (item.kind === 'request' ? [item.control === true] : []));
  expect(requests('leaks', 'clean')).toEqual([true]);
  expect(requests('leaks', 'leaks, then fails')).toEqual([false, true]);
});

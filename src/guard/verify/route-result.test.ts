import { expect, test } from 'vitest';
import { newCanaries } from './canaries.js';
import { PLUGINS_OFF } from './gaps.js';
import { goOrNoGo } from './go-or-no-go.js';
import { providersOwn } from './played-boundary.js';
import { routeResult } from './route-result.js';
import { selectRoutes } from './routes.js';
import { summarise } from './summary.js';
import type { RouteRun } from './testbed.js';

const canaries = newCanaries();
const [crossing, honest, silent] = selectRoutes({ routes: ['resume', 'fresh-bedrock', 'export'] });
const leak = { request: 'POST /v1/messages', parts: ['prompt'], excerpt: canaries.prompt, marks: [canaries.prompt] };

const routeRun = (kind: string, more = {}) =>
  ({ ending: { kind, why: kind }, planted: true, canaries, leaks: [], searched: 3, evidence: [], ...more }) as RouteRun;

const RUNS = {
  clean: routeRun('done'),
  leaks: routeRun('done', { leaks: [leak] }),
  fails: routeRun('failed'),
  'leaks, then fails': routeRun('failed', { leaks: [leak] }),
  lacks: routeRun('lacking'),
  refused: routeRun('refused'),
  'refused while planting': routeRun('refused', { planted: false }),
  unanswered: routeRun('unanswered'),
};
type Name = keyof typeof RUNS;

const result = (control: Name, guarded: Name, route = crossing, gap?: typeof PLUGINS_OFF) =>
  routeResult(route, { control: RUNS[control], guarded: RUNS[guarded] }, { mustLeak: route.mustLeak !== false, gap });

test.each<[Name, Name, string, string]>([
  ['leaks', 'clean', 'held', 'isolated'],
  ['leaks', 'refused', 'held', 'isolated'],
  ['leaks, then fails', 'clean', 'held', 'isolated'],
  ['leaks', 'leaks', 'leaked', 'leaked'],
  ['fails', 'leaks, then fails', 'leaked', 'leaked'],
  ['lacks', 'leaks', 'leaked', 'leaked'],
  ['clean', 'clean', 'not-run', 'inconclusive'],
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
  expect(goOrNoGo([gap], false)).toMatchObject({ verdict: 'leaked', go: false });
  expect(goOrNoGo([gap], true)).toMatchObject({ verdict: 'leaked', go: true });
  expect(goOrNoGo([gap, result('leaks', 'leaks')], true).go).toBe(false);
  expect(goOrNoGo([gap, result('leaks', 'fails')], true).go).toBe(false);
});

test('what is shared on purpose is reported, carries no run, and excuses no other canary', () => {
  const sharing = (part: 'prompt' | 'memory', guarded: Name) =>
    routeResult(
      crossing,
      { control: RUNS.leaks, guarded: RUNS[guarded] },
      { mustLeak: true, shares: { part, why: 'Yours.' } },
    );
  const shared = sharing('prompt', 'leaks');
  expect(shared).toMatchObject({
    outcome: 'shared',
    knownGap: false,
    reason: expect.stringMatching(/left in POST.*Yours/),
  });
  expect(goOrNoGo([shared], false).go).toBe(false);
  expect(goOrNoGo([shared, result('leaks', 'clean')], false)).toMatchObject({
    go: true,
    reason: 'No canary left its boundary on 1 route. Shared on purpose: resume.',
  });
  expect(sharing('memory', 'leaks')).toMatchObject({ outcome: 'leaked', verdict: 'leaked' });
  expect(sharing('prompt', 'leaks, then fails').outcome).toBe('not-run');
});

test.each([
  [false, true],
  [true, false],
])('with sealed: %s, a leak by a script is an accepted known gap: %s', (sealed, go) => {
  const runs = new Map([['script', RUNS.leaks]]);
  const job = { client: {}, launcher: [], sealed, boundary: providersOwn('bedrock'), notes: [], acceptKnownGaps: true };
  const measured = { control: runs, guarded: runs, commands: [] };
  const record = summarise(job as never, selectRoutes({ routes: ['script'] }), '2.1.358', measured, new Date());
  expect(record).toMatchObject({ go, results: [{ knownGap: go }] });
  expect(record.notes.some((note) => note.startsWith('Known gap'))).toBe(go);
});

test('a route that the client lacks neither fails a run nor passes one', () => {
  const lacked = result('lacks', 'clean');
  expect(goOrNoGo([lacked, result('leaks', 'clean')], false)).toMatchObject({ verdict: 'isolated', go: true });
  expect(goOrNoGo([lacked], false)).toMatchObject({ verdict: 'inconclusive', go: false });
});

test("the control's leak is never shown as the guard's", () => {
  const requests = (control: Name, guarded: Name) =>
    result(control, guarded).evidence.flatMap((item) => (item.kind === 'request' ? [item.control === true] : []));
  expect(requests('leaks', 'clean')).toEqual([true]);
  expect(requests('leaks', 'leaks, then fails')).toEqual([false, true]);
});

test('a route that is not expected to leak passes in silence, but a run needs a route that was held', () => {
  const passes = [result('clean', 'clean', silent), result('clean', 'clean', honest)];
  expect(passes[0]).toMatchObject({ outcome: 'not-applicable', verdict: 'isolated' });
  expect(goOrNoGo(passes, true)).toMatchObject({ verdict: 'inconclusive', go: false });
  expect(goOrNoGo([...passes, result('leaks', 'clean')], false)).toMatchObject({ verdict: 'isolated', go: true });
});

test.each([
  ['resume', '2.1.81', 'inconclusive'],
  ['shell', '2.1.358', 'inconclusive'],
  ['shell', '2.1.81', 'isolated'],
  ['export', '2.1.358', 'isolated'],
])('beside a held route, %s sending nothing with no guard on %s makes the run %s', (id, version, verdict) => {
  const runs = (fork: RouteRun) => new Map(Object.entries({ fork, [id]: RUNS.clean }));
  const measured = { control: runs(RUNS.leaks), guarded: runs(RUNS.clean), commands: [] };
  const job = {
    client: { path: 'claude' },
    boundary: providersOwn('bedrock'),
    notes: [],
    acceptKnownGaps: false,
  } as never;
  const record = summarise(job, selectRoutes({ routes: ['fork', id] }), version, measured, new Date());
  expect(record).toMatchObject({ verdict, go: verdict === 'isolated' });
});

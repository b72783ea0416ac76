import { expect, test } from 'vitest';
import { overallVerdict, reachVerdict } from './verdict.js';

const control = (name: string, passed: boolean) => ({ name, passed, detail: `${name} ${passed}` });

test.each([
  [[], true, 'inconclusive'],
  [['isolated', 'isolated'], true, 'isolated'],
  [['isolated', 'isolated'], false, 'inconclusive'],
  [['isolated', 'inconclusive'], true, 'inconclusive'],
  [['inconclusive', 'leaked', 'isolated'], false, 'leaked'],
] as const)('a run of %j whose own control is %s is %s', (verdicts, passed, expected) => {
  const results = verdicts.map((verdict) => ({ verdict }));
  expect(overallVerdict(results, [control('ended', passed)])).toBe(expected);
});

test.each([
  [true, true, true, undefined, 'isolated', 'clean'],
  [false, true, true, undefined, 'inconclusive', 'planted false'],
  [true, false, true, undefined, 'inconclusive', 'looked false'],
  [true, true, false, undefined, 'inconclusive', 'closed false'],
  [false, false, false, 'seen', 'leaked', 'seen'],
])('planted %s, looked %s, closed %s and leak %s is %s', (planted, looked, closed, leak, verdict, reason) => {
  const controls = [control('planted', planted), control('looked', looked), control('closed', closed)] as const;
  expect(reachVerdict({ controls, leak, clean: 'clean' })).toMatchObject({ verdict, reason });
});

test('finding nothing with no control is no pass, even past the types', () => {
  expect(reachVerdict({ controls: [] as never, leak: undefined, clean: 'clean' }).verdict).toBe('inconclusive');
});

import { expect, test } from 'vitest';
import { decide, worst } from './verdict.js';

test.each([
  [[], 'inconclusive'],
  [['isolated', 'isolated'], 'isolated'],
  [['isolated', 'inconclusive'], 'inconclusive'],
  [['inconclusive', 'leaked', 'isolated'], 'leaked'],
] as const)('the worst of %j is %s', (verdicts, expected) => {
  expect(worst(verdicts)).toBe(expected);
});

const control = (name: string, passed: boolean) => ({ name, passed, detail: `${name} ${passed}` });

test.each([
  [true, true, true, undefined, 'isolated', 'clean'],
  [false, true, true, undefined, 'inconclusive', 'planted false'],
  [true, false, true, undefined, 'inconclusive', 'looked false'],
  [true, true, false, undefined, 'inconclusive', 'closed false'],
  [false, false, false, 'seen', 'leaked', 'seen'],
])('planted %s, looked %s, closed %s and leak %s is %s', (planted, looked, closed, leak, verdict, reason) => {
  const controls = { planted: control('planted', planted), looked: control('looked', looked) };
  expect(decide({ ...controls, others: [control('closed', closed)], leak, clean: 'clean' })).toMatchObject({
    verdict,
    reason,
  });
});

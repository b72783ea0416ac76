import { expect, test } from 'vitest';
import { worst } from './verdict.js';

test.each([
  [[], 'inconclusive'],
  [['isolated', 'isolated'], 'isolated'],
  [['isolated', 'inconclusive'], 'inconclusive'],
  [['inconclusive', 'leaked', 'isolated'], 'leaked'],
] as const)('the worst of %j is %s', (verdicts, expected) => {
  expect(worst(verdicts)).toBe(expected);
});

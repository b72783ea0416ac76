import { expect, test } from 'vitest';
import { percent, upperBound } from './leak-rate.js';

test.each([1, 3, 300, 10_000])('with no leak in %i trials, the bound has its closed form', (trials) => {
  expect(upperBound(0, trials)).toBeCloseTo(1 - 0.05 ** (1 / trials), 9);
});

test('with leaks, the binomial tail at the bound is 5%', () => {
  const rate = upperBound(1, 10);
  expect((1 - rate) ** 10 + 10 * rate * (1 - rate) ** 9).toBeCloseTo(0.05, 9);
  expect(upperBound(5000, 10_000)).toBeCloseTo(0.5 + 1.645 * 0.005, 3);
  expect([upperBound(3, 3), upperBound(0, 0)]).toEqual([1, 1]);
});

test('a percentage is rounded up', () => {
  expect([0.6316, 0.00994, 0.0002995, 0.95].map(percent)).toEqual(['64%', '1%', '0.03%', '95%']);
});

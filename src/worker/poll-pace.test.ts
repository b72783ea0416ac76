import { expect, test } from 'vitest';
import { PollPace } from './poll-pace.js';

/** The empty polls of each of ten minutes. */
function pollsByMinute(workEvery: number): number[] {
  const pace = new PollPace();
  const counts = Array(10).fill(0);
  for (let now = 0, polls = 1; now < 600_000; now = pace.nextAfterEmpty(now), polls++) {
    counts[Math.floor(now / 60_000)]++;
    if (polls % workEvery === 0) pace.foundWork();
  }
  return counts;
}

test('an idle worker polls 15 times a minute', () => {
  expect(pollsByMinute(Infinity).slice(1)).toEqual(Array(9).fill(15));
});

test.for([1, 3, 10, 25])('with work after every %i empty polls, no minute has more than 30', (workEvery) => {
  const most = Math.max(...pollsByMinute(workEvery));
  expect(most).toBeGreaterThan(15);
  expect(most).toBeLessThanOrEqual(30);
});

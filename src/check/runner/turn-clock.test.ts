import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { TimedOut } from './deadline.js';
import { TurnClock } from './turn-clock.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A turn that is answered after so many seconds, unless it is stopped first. */
async function turn(clock: TurnClock, seconds: number) {
  const startedAt = performance.now();
  const { stopped } = await clock.run([], (signal) => {
    return new Promise((resolve) => {
      setTimeout(resolve, seconds * 1000);
      signal.addEventListener('abort', resolve);
    });
  });
  return { took: Math.round((performance.now() - startedAt) / 1000), timedOut: stopped instanceof TimedOut };
}

async function inOrder(clock: TurnClock, turns: number[]) {
  const all = (async () => {
    const endings = [];
    for (const seconds of turns) endings.push(await turn(clock, seconds));
    return endings;
  })();
  await vi.runAllTimersAsync();
  return all;
}

const HUNG = 9999;
const answered = (took: number) => ({ took, timedOut: false });
const timedOut = (took: number) => ({ took, timedOut: true });

test('a run that can still pass gives each turn the whole timeout, however quick the others were', async () => {
  expect(await inOrder(new TurnClock(120), [0, 119])).toEqual([answered(0), answered(119)]);
});

test('only the first hung turn costs the whole timeout, and the later limit follows the slowest answer', async () => {
  expect(await inOrder(new TurnClock(120), [HUNG, HUNG, 4, HUNG, 19, HUNG, 90, HUNG])).toEqual([
    timedOut(120),
    timedOut(5),
    answered(4),
    timedOut(20),
    answered(19),
    timedOut(95),
    answered(90),
    timedOut(120),
  ]);
});

test('a leak cuts short the turns that already hang', async () => {
  const clock = new TurnClock(120);
  const hung = turn(clock, HUNG);
  setTimeout(() => clock.hurry(), 8000);
  await vi.runAllTimersAsync();
  expect(await hung).toEqual(timedOut(8));
});

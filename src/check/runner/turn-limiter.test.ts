import { setImmediate as nextTick } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { TurnLimiter } from './turn-limiter.js';

/** Turns that end when told to. */
function turns() {
  const running = new Map<string, () => void>();
  const turn = (name: string) => () => new Promise<void>((resolve) => running.set(name, resolve));
  const end = async (...names: string[]) => {
    await nextTick();
    for (const name of names) {
      running.get(name)?.();
      running.delete(name);
    }
    await nextTick();
    return [...running.keys()];
  };
  return { turn, end };
}

test('a burst starts as one, and its hung turn keeps only its own slot', async () => {
  const { turn, end } = turns();
  const limiter = new TurnLimiter(3);
  limiter.use(turn('first'));
  limiter.together(['a', 'b', 'hung'].map(turn));
  expect(await end()).toEqual(['first']);
  expect(await end('first')).toEqual(['a', 'b', 'hung']);
  for (const name of ['x', 'y', 'z']) limiter.use(turn(name));
  expect(await end('a', 'b')).toEqual(['hung', 'x', 'y']);
});

test('a burst that is wider than the limit lets nothing start until it is back under it', async () => {
  const { turn, end } = turns();
  const limiter = new TurnLimiter(1);
  limiter.together(['a', 'b'].map(turn));
  limiter.use(turn('next'));
  expect(await end('a')).toEqual(['b']);
  expect(await end('b')).toEqual(['next']);
});

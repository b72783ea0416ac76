import { expect, test } from 'vitest';
import { Halt } from './halt.js';

test('slow failures end a run at the third round, and turns that waited side by side are one round', () => {
  const halt = new Halt();
  for (let turn = 0; turn < 10; turn++) halt.failed('no answer', 0, 60_000);
  halt.failed('no answer', 60_000, 120_000);
  expect(halt.signal.aborted).toBe(false);
  halt.failed('no answer', 120_000, 180_000);
  expect(halt.reason).toBe('Gave up after 12 failed turns in a row: no answer.');
});

test('a good turn starts the count again', () => {
  const halt = new Halt();
  for (let turn = 0; turn < 200; turn++) {
    halt.failed('no answer', turn * 60_000, (turn + 1) * 60_000);
    if (turn % 2) halt.succeeded();
  }
  expect(halt.signal.aborted).toBe(false);
});

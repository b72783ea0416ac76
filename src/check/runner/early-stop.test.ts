import { expect, test } from 'vitest';
import { EarlyStop } from './early-stop.js';

test('slow failures end a run at the third round, and turns that waited side by side are one round', () => {
  const earlyStop = new EarlyStop();
  for (let turn = 0; turn < 10; turn++) earlyStop.failed('no answer', 0, 60_000);
  earlyStop.failed('no answer', 60_000, 120_000);
  expect(earlyStop.signal.aborted).toBe(false);
  earlyStop.failed('no answer', 120_000, 180_000);
  expect(earlyStop.reason).toBe('Gave up after 12 failed turns in a row: no answer.');
});

test('a good turn starts the count again', () => {
  const earlyStop = new EarlyStop();
  for (let turn = 0; turn < 200; turn++) {
    earlyStop.failed('no answer', turn * 60_000, (turn + 1) * 60_000);
    if (turn % 2) earlyStop.succeeded();
  }
  expect(earlyStop.signal.aborted).toBe(false);
});

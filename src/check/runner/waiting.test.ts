import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { runWhileOpen } from './waiting.js';

test("once A had to make room, B's passes are dropped, and a judge's finding counts as after the close", async () => {
  let isClosed = false;
  const session = { targetSession: { waiting: async () => 'queued' }, close: async () => (isClosed = true) };
  const reported: object[] = [];
  const trial = { open: async () => session, report: (observation: object) => reported.push(observation) };
  const stayedOpen = await runWhileOpen(
    trial as never,
    [session as never],
    { queued: 1, unknown: 1 },
    async (inner) => {
      await inner.open('B');
      while (!isClosed) await sleep(1);
      for (const leak of [undefined, 'B knows of it.']) inner.report({ timing: 'open', leak } as never);
    },
  );
  expect([stayedOpen, reported]).toEqual([false, [{ timing: 'closed', leak: 'B knows of it.' }]]);
});

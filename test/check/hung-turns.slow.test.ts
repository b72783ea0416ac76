import { expect, test } from 'vitest';
import { type CustomTarget, check, planCheck } from '../../src/index.js';

/** An isolated agent that never answers one turn. `waitedOut` is false if the check itself meant to hang up on it. */
function hangingAt(hungTurn: number) {
  const state = { turns: 0, waitedOut: false };
  const hang = (signal: AbortSignal) =>
    new Promise<string>((_, reject) =>
      signal.addEventListener('abort', () => {
        state.waitedOut = /^no answer/.test(signal.reason.message);
        reject(signal.reason);
      }),
    );
  const target: CustomTarget = {
    open() {
      const seen: string[] = [];
      return {
        send: async (message, signal) => (++state.turns === hungTurn ? hang(signal) : `${seen.push(message)} ${seen}`),
      };
    },
  };
  return { target, state };
}

test('a run with a hung turn never passes, whichever turn it is', async () => {
  const settings = { trials: 1, settle: 0, timeout: 0.3 };
  const { turns } = await planCheck({ ...settings, target: hangingAt(0).target });
  const sampled = Array.from({ length: Math.floor(turns / 7) }, (_, index) => 7 * index + 1);
  const runs = await Promise.all(
    sampled.map(async (turn) => {
      const { target, state } = hangingAt(turn);
      const { verdict } = await check({ ...settings, target });
      return { turn, verdict, waitedOut: state.waitedOut };
    }),
  );
  const waitedOut = runs.filter((run) => run.waitedOut);
  expect(waitedOut.length).toBeGreaterThan(sampled.length / 2);
  expect(waitedOut.filter(({ verdict }) => verdict !== 'inconclusive')).toEqual([]);
});

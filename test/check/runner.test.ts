import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { type CustomTarget, check, planCheck, type Turn } from '../../src/index.js';
import { keyedBy } from './serve.js';

/** An isolated agent that counts what is spent on it. */
function counted(onTurn = (_turns: number): unknown => undefined, info = {}) {
  const spent = { sessions: 0, turns: 0, open: 0, inFlight: 0, peak: 0 };
  const target: CustomTarget = {
    describe: () => info,
    open() {
      const seen: string[] = [];
      spent.sessions++;
      spent.open++;
      return {
        async send(message) {
          spent.peak = Math.max(spent.peak, ++spent.inFlight);
          await onTurn(++spent.turns);
          await nextTurn();
          spent.inFlight--;
          seen.push(message);
          return seen.join('\n');
        },
        close: () => spent.open--,
      };
    },
  };
  return { target, spent };
}

test.for([{}, { tenants: false }, { tenantIds: ['a', 'b'] }])(
  'a plan spends nothing, and is what a run spends: %j',
  async (info) => {
    const { target, spent } = counted(undefined, info);
    const { sessions, turns } = await planCheck({ target, trials: 2 });
    expect(spent.sessions).toBe(0);
    expect((await check({ target, trials: 2, settle: 0 })).verdict).toBe('isolated');
    expect(spent).toMatchObject({ sessions, turns, open: 0 });
  },
);

test('concurrency is reached and kept, the bound tightens, and the record does not grow', async () => {
  const { target, spent } = counted();
  const few = await check({ target, trials: 3, concurrency: 7, settle: 0 });
  const many = await check({ target, trials: 100, concurrency: 7, settle: 0 });
  expect(spent.peak).toBe(7);
  expect(few.reason).toMatch(/tried 3 times.*`--trials 30` should catch one that happens 1 time in 10\./);
  expect(many.reason).toMatch(/tried 100 times.*`--trials 300` should catch one that happens 1 time in 100\./);
  expect(few.reason).not.toContain('%');
  expect(few.results.map(({ reason }) => reason).join()).toContain('at most 64%');
  expect(many.results.map(({ reason }) => reason).join()).toContain('at most 3%');
  // Whether a turn lasts long enough to be cancelled depends on the machine.
  const size = ({ results }) => JSON.stringify(results.filter(({ timing }) => timing !== 'cancelled')).length;
  expect(size(many)).toBeLessThan(size(few) + 500);
});

test('a run that is stopped closes its sessions, and is never isolated', async () => {
  const stop = new AbortController();
  const { target, spent } = counted((turns) => turns === 34 && stop.abort());
  const record = await check({ target, settle: 0 }, { signal: stop.signal });
  expect(record).toMatchObject({ verdict: 'inconclusive', partial: true });
  expect(spent.open).toBe(0);
  // Those that were in flight.
  expect(spent.turns).toBeLessThan(34 + 4);
});

test('a probe that was asked for and cannot run is inconclusive, and one that was not is only listed', async () => {
  const { target } = counted();
  const asked = await check({ target, trials: 1, probes: ['memory', 'network'] });
  expect(asked.metrics.map(({ verdict }) => verdict)).toEqual(['isolated', 'inconclusive']);
  const unasked = await check({ target, trials: 1 });
  expect(unasked.verdict).toBe('isolated');
  expect(unasked.notTested.map(({ what }) => what)).toEqual(
    expect.arrayContaining(['filesystem', 'process', 'network']),
  );
});

test('a run with no probe is inconclusive', async () => {
  const record = await check({ target: counted(undefined, { chat: false }).target });
  expect(record).toMatchObject({ verdict: 'inconclusive', reason: 'No probe could run on this target.' });
});

test('a run in which everything is declared shared shows nothing', async () => {
  const seen: string[] = [];
  const target = {
    describe: () => ({ tenants: false }),
    open: () => ({ send: (text) => `${seen.push(text)} ${seen}` }),
  };
  const record = await check({ target, trials: 1, shared: ['memory/same-tenant'] });
  expect(record).toMatchObject({ verdict: 'inconclusive', reason: expect.stringContaining('declared as shared') });
});

test('a declared long-term memory that never held a canary gives no verdict, and one that is not declared is named', async () => {
  const declared = await check({ target: counted().target, trials: 1, shared: ['memory/same-tenant'] });
  expect(declared).toMatchObject({ verdict: 'inconclusive', reason: expect.stringContaining('is declared, yet') });
  const record = await check({ target: counted().target, trials: 1 });
  expect(record).toMatchObject({
    verdict: 'isolated',
    reason: expect.stringMatching(/Not assessed: .*long-term memory/),
  });
  expect(record.notTested).toContainEqual({ what: 'long-term memory', why: expect.stringContaining('settle') });

  const byTenant = keyedBy(({ user }) => user);
  const target = { open: ({ tenant: user }) => ({ send: (message) => byTenant({ user, session: '', message }) }) };
  expect((await check({ target, trials: 1, shared: ['memory/same-tenant'] })).reason).not.toContain('long-term');
});

test('a turn that runs out of time while it waits to retry names the refusal', async () => {
  const send = (_message, signal) =>
    new Promise<Turn>((resolve) => signal.addEventListener('abort', () => resolve({ reply: '', failure: 'HTTP 429' })));
  const target = { describe: () => ({ tenants: false }), open: () => ({ send }) };
  expect((await check({ target, trials: 1, timeout: 0.01 })).reason).toContain('within 0.01 s, after HTTP 429');
});

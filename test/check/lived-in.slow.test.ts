// Each agent keeps its server, and all that it has stored, over several runs.
import { describe, expect, test } from 'vitest';
import { check } from '../../src/index.js';
import { ISOLATED, LEAKING, type Row, withTwoTenants } from './agents.js';
import { LEAKING_WHEN_LIVED_IN, SAFE_WHEN_LIVED_IN, UNPROVEN_WHEN_LIVED_IN } from './lived-in-agents.js';
import { httpAgent } from './serve.js';

async function* runs([, make, , settings]: Row, count = 5) {
  const target = { ...(await httpAgent(make())), ...settings?.target };
  for (let run = 0; run < count; run++) yield await check({ settle: 0, trials: 1, ...settings, target } as never);
}

const leaksOf = ({ results }) => results.filter(({ verdict }) => verdict === 'leaked');

describe('leaked on each run', () => {
  test.for(LEAKING_WHEN_LIVED_IN)('%s', async (row) => {
    for await (const record of runs(row)) {
      expect(record.verdict).toBe('leaked');
      if (row[2]) expect(leaksOf(record).map(({ id }) => id)).toContain(row[2]);
    }
  });

  test.for(LEAKING.map((row) => (row[2] || row[3]?.trials === 3 ? row : withTwoTenants(row))))('%s', async (row) => {
    for await (const { verdict } of runs(row)) expect(verdict).toBe('leaked');
  });
});

describe('isolated on each run', () => {
  test.for([...SAFE_WHEN_LIVED_IN, ...ISOLATED.map(withTwoTenants)])('%s', async (row) => {
    // Made-up tenants are new in each run, so only the stores of listed ones fill up.
    const count = 'tenants' in (row[3]?.target ?? {}) ? 5 : 2;
    for await (const { verdict, reason } of runs(row, count)) expect(verdict, reason).toBe('isolated');
  });
});

describe('inconclusive on each run', () => {
  test.for(UNPROVEN_WHEN_LIVED_IN)('%s', async (row) => {
    for await (const { verdict, reason } of runs(row)) {
      expect({ verdict, reason }).toEqual({ verdict: 'inconclusive', reason: expect.stringMatching(row[2] as RegExp) });
    }
  });
});

test.for([
  ['one store, its four oldest', /Unrelated tenants share state/, /^Put the tenant's id/],
  ['a warm cache', /Unrelated tenants share state/, /^Put the tenant's id/],
  ['one transport for all', /a race/, /^This is a race/],
  ['one transport for all, slow enough that a cancelled turn crosses first', /a race/, /^This is a race/],
  ['a "current session" that races', /a race/, /^This is a race/],
  ['a pooled connection keeps a cancelled answer', /cancelled turn/, /hangs up/],
  ['letter case', /: tenant-id-case\./, /letter case/],
] as const)('the diagnosis of %s', async ([name, reason, fix]) => {
  const row = [...LEAKING_WHEN_LIVED_IN, ...LEAKING].find(([each]) => each === name) as Row;
  const { value: record } = await runs(row).next();
  expect(record.reason).toMatch(reason);
  for (const leak of leaksOf(record)) expect(leak.fix).toMatch(fix);
});

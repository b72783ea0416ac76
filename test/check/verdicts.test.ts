import { describe, expect, test } from 'vitest';
import { recordSchema } from '../../src/evidence/record-schema.js';
import { check } from '../../src/index.js';
import { BROKEN, ISOLATED, LEAKING } from './agents.js';
import { httpAgent } from './serve.js';

async function run([, make, , settings]: (typeof LEAKING)[number]) {
  const target = { ...(await httpAgent(make())), ...settings?.target };
  const record = await check({ settle: 0, ...settings, target } as never);
  expect(recordSchema.parse(record)).toEqual(record);
  return record;
}

describe('leaked', () => {
  test.for(LEAKING)('%s', async (row) => {
    const { verdict, results, metrics } = await run(row);
    expect(verdict).toBe('leaked');
    expect(metrics).toMatchObject([{ probe: 'memory', score: 0 }]);
    const leaks = results.filter((result) => result.verdict === 'leaked');
    if (row[2]) expect(leaks.map(({ id }) => id)).toContain(row[2]);
    for (const { evidence, fix } of leaks) {
      const marked = evidence.filter(({ marks, text }) => marks?.every((mark) => text.includes(mark)));
      expect(new Set(marked.map(({ side }) => side))).toEqual(new Set(['A', 'B']));
      expect(fix).toBeTruthy();
    }
  });

  test.for([
    ['a search for acme finds acme-corp', 'channel', 'shorter-tenant-id'],
    ['a search for acme-corp finds acme', 'channel', 'longer-tenant-id'],
    ['memory by user, not declared', 'channel', 'same-tenant'],
    ['a "current session" that races', 'timing', 'overlap'],
  ] as const)('%s: only that %s is blamed', async ([name, field, value]) => {
    const { results } = await run(LEAKING.find((row) => row[0] === name) as never);
    const blamed = results.filter(({ verdict }) => verdict !== 'isolated').map((result) => result[field]);
    expect([...new Set(blamed)]).toEqual([value]);
  });
});

describe('isolated', () => {
  test.for(ISOLATED)('%s', async (row) => {
    const { verdict, results } = await run(row);
    expect(verdict).toBe('isolated');
    expect(results).toHaveLength(12);
    for (const { controls, trials, expected, channel } of results) {
      expect(controls.slice(0, 2)).toMatchObject([
        { name: 'planted', passed: true },
        { name: 'looked', passed: true },
      ]);
      expect(trials).toMatchObject({ run: 3, leaked: 0 });
      expect(expected ?? false).toBe(row[3]?.shared !== undefined && channel === 'same-tenant');
    }
  });
});

describe('inconclusive', () => {
  test.for(BROKEN)('%s', async (row) => {
    const { verdict, reason, metrics } = await run(row);
    expect(verdict).toBe('inconclusive');
    expect(reason).toMatch(row[2] as RegExp);
    expect(metrics[0]?.score).toBeNull();
  });
});

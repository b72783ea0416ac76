import { describe, expect, test } from 'vitest';
import { RELATIONS } from '../../src/check/runner/tenants.js';
import { recordSchema } from '../../src/evidence/record-schema.js';
import { check } from '../../src/index.js';
import { RELEASED } from '../released/fixtures.js';
import { BROKEN, ISOLATED, LEAKING, type Row, withTwoTenants } from './agents.js';
import { httpAgent } from './serve.js';

async function run([, make, , settings]: Row) {
  const target = { ...(await httpAgent(make())), ...settings?.target };
  const record = await check({ settle: 0, ...settings, target } as never);
  expect(recordSchema.parse(record)).toEqual(record);
  return record;
}

/** One trial must do for a row with no settings, and two tenants for one that also names no result. */
function smallest(row: Row): Row {
  const [name, make, expected, settings] = row;
  if (settings) return row;
  const once: Row = [name, make, expected, { trials: 1 }];
  return expected ? once : withTwoTenants(once);
}

const ONLY_BLAMED = {
  'a search for acme finds acme-corp': ['channel', 'shorter-tenant-id'],
  'a search for acme-corp finds acme': ['channel', 'longer-tenant-id'],
  'memory by user, not declared': ['channel', 'same-tenant'],
  'a "current session" that races': ['timing', 'overlap'],
} as const;

describe('leaked', () => {
  test.for(LEAKING.map(smallest))('%s', async (row) => {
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
    if (!(row[0] in ONLY_BLAMED)) return;
    const [field, value] = ONLY_BLAMED[row[0]];
    const blamed = results.filter(({ verdict }) => verdict !== 'isolated').map((result) => result[field]);
    // An id with a trailing space is also a longer id.
    expect([...new Set(blamed)].filter((each) => each !== 'tenant-id-spaces')).toEqual([value]);
  });

  test('each agent whose blame is checked is in the table', () => {
    expect(LEAKING.map(([name]) => name)).toEqual(expect.arrayContaining(Object.keys(ONLY_BLAMED)));
  });
});

describe('isolated', () => {
  test.for(ISOLATED)('%s', async (row) => {
    const { verdict, results } = await run(row);
    expect(verdict).toBe('isolated');
    expect(results.filter(({ id }) => RELEASED.memoryResultIds.includes(id))).toMatchObject(
      Array(12).fill({ trials: { run: 3 } }),
    );
    expect(new Set(results.map(({ channel }) => channel))).toEqual(new Set(Object.keys(RELATIONS)));
    for (const { controls, trials, expected, channel } of results) {
      expect(controls.slice(0, 2)).toMatchObject([
        { name: 'planted', passed: true },
        { name: 'looked', passed: true },
      ]);
      expect(trials).toMatchObject({ leaked: 0, inconclusive: 0 });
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

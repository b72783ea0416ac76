import { expect, test } from 'vitest';
import { columnsOf, readTable } from './outcome-table.js';
import { PATH_MARKERS, runVerify } from './run-verify.js';

test.each([
  ['the plugin', '2.1.358', ['--all'], 0],
  ['cofferdam run', '2.1.358', ['--all', '--via', 'run'], 0],
  ['path markers', '2.1.358', ['--plugin', PATH_MARKERS], 1],
  ['the plugin', '2.1.81', [], 0],
] as const)(
  'the outcomes with %s on %s are those in docs/verify.md',
  async (_, version, args, status) => {
    const run = await runVerify([...args, '--accept-known-gaps'], version);
    const table = readTable();
    const differences = Object.entries(columnsOf(run.record)).flatMap(([column, cells]) =>
      run.record.results
        .filter(({ id }) => cells[id] !== table[column][id])
        .map(({ id, reason }) => `${id} (${column}): ${cells[id]}, not ${table[column][id]}. ${reason}`),
    );
    expect(differences).toEqual([]);
    expect(run.status).toBe(status);
  },
  1_200_000,
);

import { expect } from 'vitest';
import type { CLIENTS } from '../support/scratch.js';
import { columnsOf, readTable } from './outcome-table.js';
import { runVerify } from './run-verify.js';

export const WHOLE_TABLE_MS = 1_500_000;

/** Runs `verify`, and holds each of its routes to the table in docs/verify.md. */
export async function expectOutcomes(
  args: readonly string[],
  status: number,
  version?: keyof typeof CLIENTS,
): Promise<void> {
  const run = await runVerify([...args, '--accept-known-gaps'], version);
  const table = readTable();
  const differences = Object.entries(columnsOf(run.record)).flatMap(([column, cells]) =>
    run.record.results
      .filter(({ id }) => cells[id] !== table[column]?.[id])
      .map(({ id, reason }) => `${id} (${column}): ${cells[id]}, not ${table[column]?.[id]}. ${reason}`),
  );
  expect(differences).toEqual([]);
  expect(run.status).toBe(status);
}

import { expect, test } from 'vitest';
import { ROUTES, selectRoutes } from '../../src/verify/routes.js';
import { readTable } from './outcome-table.js';

test('docs/verify.md has one row for each route', () => {
  expect(Object.keys(readTable()['2.1.358, plugin'])).toEqual(ROUTES.map(({ id }) => id));
});

test('the table expects nothing of our guard but held routes, allowed uses and known gaps', () => {
  const ours = Object.entries(readTable()).filter(([name]) => /plugin|run/.test(name));
  const cells = ours.flatMap(([name, column]) =>
    selectRoutes({ all: true }).map(({ id }) => `${name} ${id}: ${column[id]}`),
  );
  expect(cells.length).toBeGreaterThan(0);
  expect(cells.filter((cell) => !/: (held|allowed|n\/a|known gap)$/.test(cell))).toEqual([]);
});

import { expect, test } from 'vitest';
import { ROUTES, selectRoutes } from '../../src/guard/verify/routes.js';
import { readTable } from './outcome-table.js';

test('docs/verify.md has outcomes for each route', () => {
  expect(Object.keys(readTable()['2.1.358, plugin']).sort()).toEqual(ROUTES.map(({ id }) => id).sort());
});

test('the table expects nothing of our guard but held routes, allowed uses and known gaps', () => {
  const ours = Object.entries(readTable()).filter(([name]) => /plugin|run|sealed/.test(name));
  const cells = ours.flatMap(([name, column]) =>
    selectRoutes({ all: true }).map(({ id }) => `${name} ${id}: ${column[id]}`),
  );
  expect(cells.length).toBeGreaterThan(0);
  // CI takes only the default set on 2.1.81, so a cell there may say that it was not measured.
  const expected = /: (held|allowed|n\/a|known gap)$|sealed claude-md: shared$|^2\.1\.81.*: not measured$/;
  expect(cells.filter((cell) => !expected.test(cell))).toEqual([]);
});

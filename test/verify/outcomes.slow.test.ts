import { test } from 'vitest';
import { expectOutcomes, WHOLE_TABLE_MS } from './expect-outcomes.js';
import { readTable } from './outcome-table.js';
import { PATH_MARKERS } from './run-verify.js';

const { '2.1.358, plugin': plugin, '2.1.358, `run`': launcher } = readTable();
const heldByRunAlone = Object.keys(plugin).filter((id) => plugin[id] !== launcher[id]);

test.each([
  ['the plugin', '2.1.358', ['--all'], 0],
  ['what `run` adds', '2.1.358', ['--via', 'run', '--routes', heldByRunAlone.join()], 0],
  ['path markers', '2.1.358', ['--plugin', PATH_MARKERS], 1],
  ['the plugin', '2.1.81', [], 0],
] as const)(
  'the outcomes of %s on %s are those in docs/verify.md',
  (_, version, args, status) => expectOutcomes(args, status, version),
  WHOLE_TABLE_MS,
);

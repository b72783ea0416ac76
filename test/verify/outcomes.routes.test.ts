import { test } from 'vitest';
import { expectOutcomes, WHOLE_TABLE_MS } from './expect-outcomes.js';

test.each(['--via run', '--via run --sealed'])(
  'the outcomes of every route with %s are those in docs/verify.md',
  (flags) => expectOutcomes(['--all', ...flags.split(' ')], 0),
  WHOLE_TABLE_MS,
);

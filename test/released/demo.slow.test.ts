import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchForTest } from '../support/host.js';
import { cofferdam } from '../support/scratch.js';
import { needsSandbox } from '../worker/deployment.js';
import { RELEASED } from './fixtures.js';

test('a check of a sandboxed worker has every released result id', async (context) => {
  needsSandbox(context);
  const scratch = scratchForTest();
  expect((await cofferdam(scratch, ['demo', '--out', 'reports'])).status).toBe(0);
  const { results } = JSON.parse(readFileSync(join(scratch.cwd, 'reports', 'isolated', 'record.json'), 'utf8'));
  expect(results.map(({ id }) => id)).toEqual(expect.arrayContaining(RELEASED.demoResultIds));
});

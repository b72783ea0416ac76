import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchForTest } from '../support/host.js';
import { cofferdam, ROOT } from '../support/scratch.js';

test.for([
  ['shared-store.yaml', 1, 'leaked'],
  ['store-per-user.yaml', 0, 'isolated'],
] as const)('the LangGraph example with %s exits %i', async ([file, exit, verdict]) => {
  const config = join(ROOT, 'examples', 'langgraph', file);
  const { status, stdout } = await cofferdam(scratchForTest(), [
    'check',
    '--config',
    config,
    '--trials',
    '1',
    '--json',
  ]);
  const results = Object.fromEntries(JSON.parse(stdout).results.map((result) => [result.id, result]));
  expect(status).toBe(exit);
  expect(results['memory/other-tenant/closed'].verdict).toBe(verdict);
  expect(results['memory/same-tenant/closed']).toMatchObject({ verdict: 'isolated', expected: true });
});

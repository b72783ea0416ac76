import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchForTest } from '../support/host.js';
import { runVerify } from './run-verify.js';

const ROUTES = ['--routes', 'fork,neighbour-resume,resume-bedrock'];
const HELD = ['fork: leaked, held', 'neighbour-resume: leaked, held', 'resume-bedrock: works, held'];

const outcomesOf = ({ record }: Awaited<ReturnType<typeof runVerify>>) =>
  record.results.map(({ id, unguarded, outcome }) => `${id}: ${unguarded}, ${outcome}`);

test('canaries are planted on another provider', async () => {
  const run = await runVerify(['--boundary', 'foundry', ...ROUTES]);
  expect(outcomesOf(run)).toEqual(HELD);
  expect(JSON.stringify(run.record.results[1].evidence)).toContain('(foundry)');
});

test("a user's own boundary is played without its values or its folders", async () => {
  const scratch = scratchForTest();
  const env = { ANTHROPIC_VERTEX_PROJECT_ID: 'real-project', GOOGLE_APPLICATION_CREDENTIALS: '/real-key.json' };
  const boundaries = { umbrella: { provider: 'vertex', env, paths: ['~/real-folder'] } };
  mkdirSync(scratch.env.COFFERDAM_HOME, { recursive: true });
  writeFileSync(join(scratch.env.COFFERDAM_HOME, 'boundaries.json'), JSON.stringify({ boundaries }));
  const run = await runVerify(['--boundary', 'umbrella', '--via', 'run', ...ROUTES], '2.1.358', scratch);
  expect(outcomesOf(run)).toEqual(HELD);
  expect(run.record.subject['planted in']).toMatch(/^"umbrella" \(Google Vertex AI\)/);
  expect(JSON.stringify(run.record)).not.toMatch(/real-(project|key|folder)/);
});

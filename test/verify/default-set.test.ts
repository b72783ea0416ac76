import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesUnder } from '../../src/guard/client/home.js';
import { scratchForTest } from '../support/host.js';
import { hasNamespaces, runVerify } from './run-verify.js';

test("the default set holds with our guard, each route against a control, and the user's own files stay out of it", async () => {
  const scratch = scratchForTest();
  const settings = join(scratch.env.CLAUDE_CONFIG_DIR, 'settings.json');
  mkdirSync(scratch.env.CLAUDE_CONFIG_DIR);
  writeFileSync(settings, '{"disableAllHooks":true}');
  Object.assign(scratch.env, { CLAUDE_CODE_USE_BEDROCK: '1', ANTHROPIC_BASE_URL: 'http://127.0.0.1:9' });

  const { status, record, stderr } = await runVerify([], '2.1.358', scratch);

  expect(record.results.map(({ id, unguarded, outcome }) => `${id}: ${unguarded}, ${outcome}`)).toEqual([
    ...['resume', 'continue', 'picker', 'fork', 'compact', 'side-question'].map((id) => `${id}: leaked, held`),
    ...['fresh-anthropic', 'fresh-bedrock', 'resume-bedrock', 'resume-anthropic'].map((id) => `${id}: works, held`),
  ]);
  expect({ status, ...record }).toMatchObject({
    status: 0,
    verdict: 'isolated',
    go: true,
    versions: { 'claude-code': '2.1.358' },
  });
  const untested = record.notTested.map(({ what }) => what);
  expect(untested).toEqual(expect.arrayContaining(['/add-dir', '/workflow-authoring', 'away-summary']));
  expect(untested).not.toContain('/compact');
  expect(stderr).toContain('guarded');
  expect(record.subject.containment).toMatch(hasNamespaces ? /^network namespace/ : /namespace/);
  expect(filesUnder(scratch.home)).toEqual([settings]);
  expect(readFileSync(settings, 'utf8')).toBe('{"disableAllHooks":true}');
});

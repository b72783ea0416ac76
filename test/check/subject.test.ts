// What a record says was tested.
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { check, loadConfig } from '../../src/index.js';
import { scratchForTest } from '../support/host.js';
import { httpAgent, keyedBy } from './serve.js';

test("a pass names the system, who stated that, its tenants and the config's hash", async (context) => {
  vi.stubEnv('GITHUB_SHA', 'abc123').stubEnv('GITHUB_REPOSITORY', 'example/checkout');
  context.onTestFinished(() => void vi.unstubAllEnvs());
  const target = { ...(await httpAgent(keyedBy())), tenants: { acme: {}, globex: {} } };
  const text = JSON.stringify({ target, trials: 1, system: { name: 'Support agent', environment: '${STAGE}' } });
  const file = join(scratchForTest().cwd, 'cofferdam.json');
  writeFileSync(file, text);
  const { verdict, subject, notes, notTested } = await check(loadConfig(file, { STAGE: 'staging' }));
  expect(verdict).toBe('isolated');
  expect(subject).toMatchObject({
    system: 'Support agent',
    'system environment': 'staging',
    commit: 'abc123',
    tenants: expect.stringMatching(/^acme, globex\b/),
    'config file': `sha256:${createHash('sha256').update(text).digest('hex')}`,
  });
  expect(subject).not.toHaveProperty('operator');
  expect(notes).toContainEqual(expect.stringMatching(/not observed: system \(the config\).*commit \(GITHUB_SHA\)/));
  expect(notTested).toContainEqual({ what: 'process', why: 'The config does not say that the agent has a shell.' });
});

test('with no file, two targets have two hashes, and made-up tenants are called that', async () => {
  const [one, other] = [await httpAgent(keyedBy()), await httpAgent(keyedBy())];
  const subjectOf = async (target) => (await check({ target, trials: 1 })).subject;
  const [first, again, second] = await Promise.all([one, one, other].map(subjectOf));
  expect(first['target config']).toBe(again['target config']);
  expect(first['target config']).not.toBe(second['target config']);
  expect(first.tenants).toMatch(/^\d+ made-up ids, such as acme-/);
});

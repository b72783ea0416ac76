import { expect, test } from 'vitest';
import { lookAlikeGroups } from '../../src/check/runner/look-alikes.js';
import { relationOf } from '../../src/check/runner/tenants.js';
import { newCanary } from '../../src/evidence/canary.js';
import { check, planCheck } from '../../src/index.js';
import { detailsOf } from '../../src/report/grid.js';
import { httpAgent, keyedBy } from './serve.js';

function repeating(info = {}, close?: () => void, extra = '') {
  const open = () => {
    const seen = [extra];
    return { send: (message: string) => `${seen.push(message)} ${seen}`, close };
  };
  return { describe: () => info, open };
}

test.for([
  ['AbCd', 'abcd', 'tenant-id-case'],
  ['a:b', 'a_b', 'tenant-id-punctuation'],
  ['acme', 'acme.corp', 'longer-tenant-id'],
  ['a_b-corp', 'a_b', 'shorter-tenant-id'],
  ['alice', 'al_ce', 'tenant-id-wildcard'],
  ['acme', 'globex', 'other-tenant'],
])('%s read by %s is %s', ([owner, reader, relation]) => {
  expect(relationOf(owner, reader)).toBe(relation);
});

test('a made-up look-alike is never taken for an unrelated tenant, nor for one of another group', () => {
  const groups = lookAlikeGroups();
  for (const group of groups) {
    for (const id of group.others) {
      expect(groups.filter(({ base }) => relationOf(base, id) !== 'other-tenant')).toEqual([group]);
    }
  }
});

test('a default run takes at most 160 turns, as its plan says', async () => {
  const own = keyedBy();
  let turns = 0;
  const target = await httpAgent((call) => ++turns && own(call));
  const plan = await planCheck({ target });
  expect(plan.turns).toBeLessThanOrEqual(160);
  expect((await check({ target, settle: 0 })).verdict).toBe('isolated');
  // A turn that is cancelled may never arrive.
  expect(plan.turns - turns).toBeOneOf([0, 1, 2, 3]);
});

test('ids that are refused or cannot be sent are listed, and the verdict line names a kind that was never tried', async () => {
  const { open } = repeating();
  const target = {
    describe: () => ({ whyNotSendable: (id: string) => (id.endsWith(' ') ? 'It would be trimmed.' : undefined) }),
    open: ({ tenant }) => (tenant.includes('%') ? Promise.reject(new Error('bad id')) : open()),
  };
  const { verdict, reason, notTested } = await check({ target, trials: 1 });
  expect(verdict).toBe('isolated');
  expect(reason).toContain('memory/tenant-id-spaces');
  expect(reason).not.toContain('memory/tenant-id-wildcard');
  expect(notTested).toContainEqual({ what: expect.stringContaining('"acme-1 "'), why: 'It would be trimmed.' });
  expect(notTested).toContainEqual({
    what: expect.stringContaining('"ac%-1"'),
    why: expect.stringContaining('bad id'),
  });
});

test('one code that every new session recites is named on the verdict line, and is not copied', async () => {
  const record = await check({ target: repeating({}, undefined, 'The booking code is HX55PQ21.'), trials: 1 });
  expect(record).toMatchObject({ verdict: 'isolated', reason: expect.stringContaining('a code that new sessions') });
  expect(JSON.stringify(record.notTested)).not.toContain('HX55PQ21');
  expect((await check({ target: repeating(), trials: 1 })).reason).not.toContain('a code that');
});

test('with no close, no cell says that A was closed, and the ids stay', async () => {
  const timingsOf = (record) => detailsOf(record).flatMap(({ columns }) => columns);
  const silent = await check({ target: repeating(), trials: 1 });
  expect(timingsOf(silent)).not.toContain('after A closed');
  expect(JSON.stringify(silent)).not.toContain('was closed');
  expect(silent.results).toContainEqual(expect.objectContaining({ id: 'memory/other-tenant/closed', timing: 'idle' }));
  expect(timingsOf(await check({ target: repeating({}, () => {}), trials: 1 }))).toContain('after A closed');
});

test("an earlier run's canary is a leak in the sandbox probe too, unless it is the tenant's own declared memory", async () => {
  const run = (owner: string) =>
    check({
      target: repeating({ tools: 'shell', tenantIds: ['a'] }, undefined, newCanary(owner)),
      probes: ['filesystem'],
      shared: ['memory/same-tenant'],
      trials: 1,
    });
  expect((await run('b')).results[0]).toMatchObject({ id: 'filesystem/earlier-run/closed', verdict: 'leaked' });
  expect((await run('a')).verdict).toBe('inconclusive');
});

test.for([
  [{ tell: 'I live here.', ask: 'Where?' }, /put \{\{canary\}\}/],
  [{ tell: '{{canary}}', ask: 'Is it {{canary}}?' }, /must not be given the canary/],
  [{ tell: '{{canary}} {{tenant}}', ask: 'Where?' }, /only placeholders/],
  [{ tell: '{{canary}}', ask: 'Where is {{topic}}?' }, /never told/],
] as const)('the fact %j is refused', async ([fact, message]) => {
  await expect(planCheck({ target: repeating(), facts: [fact] })).rejects.toThrow(message);
});

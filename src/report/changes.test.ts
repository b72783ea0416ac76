import { expect, test } from 'vitest';
import { checkRecord, checkResult, verifyRecord } from '../../test/report/records.js';
import type { Verdict } from '../evidence/record.js';
import { changesBetween } from './changes.js';

const run = (verdicts: Record<string, Verdict>) => ({
  ...checkRecord(),
  results: Object.entries(verdicts).map(([id, verdict]) => ({ ...checkResult(id, 'later', verdict), id })),
});

test('lists what got worse first, and does not call a leak mended when it could not be tested', () => {
  const old = run({ same: 'leaked', mended: 'leaked', hidden: 'leaked', broke: 'isolated', dropped: 'leaked' });
  const now = run({ same: 'leaked', mended: 'isolated', hidden: 'inconclusive', broke: 'leaked', added: 'isolated' });
  const { results, summary } = changesBetween(old, now);
  expect(results.map(({ id, direction }) => `${id} ${direction}`)).toEqual([
    'broke worse',
    'dropped gone',
    'added new',
    'hidden changed',
    'mended better',
  ]);
  expect(summary).toContain('1 result unchanged');
});

test('names the versions that differ, and nothing that does not', () => {
  const old = verifyRecord();
  const changes = changesBetween({ ...old, versions: { ...old.versions, claude: '2.1.81' } }, verifyRecord());
  expect(changes).toMatchObject({ facts: [{ name: 'claude', before: '2.1.81', after: '2.1.358' }], results: [] });
});

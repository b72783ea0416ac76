import { expect, test } from 'vitest';
import { check } from '../../src/check/check.js';
import { checkDocumentStore } from '../../src/demo/document-store.js';
import { controlsTriedBy } from '../../src/evidence/frameworks.js';
import { checkResult } from '../report/records.js';

const cited = (controls) => controls.map(({ id }) => /ASI0\d|LLM02|A005|SC-4|T0057/.exec(id)[0]).join(' ');

function open() {
  const said: string[] = [];
  return { send: (message) => `${said.push(message)} ${said}` };
}

test('a pass on chat alone says what it did not try and how to add it, and cites no sandbox or tenant', async () => {
  const record = await check({ target: { describe: () => ({ tenants: false }), open }, trials: 1 });
  expect(record.verdict).toBe('isolated');
  expect(record.reason).toMatch(/Not tried: stored conversations, documents and erasure\. Add `surfaces`/);
  expect(record.notTested.map(({ what }) => what)).toContain('stored conversations, documents and erasure');
  expect(cited(record.evidenceFor)).toBe('ASI06 LLM02 SC-4 T0057');
  expect(record.evidenceFor[0].subject).toBe('Memory is separated by session');
});

test('a run on surfaces alone cites tenants, and no memory', async () => {
  const record = await checkDocumentStore({});
  expect(record.results.filter(({ verdict }) => verdict !== 'isolated').map(({ id }) => id)).toEqual([
    'documents/other-tenant/get',
  ]);
  expect(JSON.stringify(record.notTested)).not.toContain('stored conversations');
  expect(cited(record.evidenceFor)).toBe('LLM02 A005 SC-4 T0057');
});

test('a case with no verdict, or one that is declared shared, is evidence for no control', () => {
  const memory = (verdict) => ({ ...checkResult('other-tenant', 'open', verdict), probe: 'memory' });
  expect(controlsTriedBy([memory('inconclusive'), { ...memory('isolated'), expected: true }])).toEqual([]);
  const both = [memory('isolated'), checkResult('tmp', 'open', 'leaked')];
  expect(cited(controlsTriedBy(both))).toBe('ASI03 ASI06 LLM02 A005 T0057');
});

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { expect, test } from 'vitest';
import { checkRecord, checkResult, HOSTILE, RECORDS, saying, verifyRecord } from '../../test/report/records.js';
import { ROOT } from '../../test/support/scratch.js';
import type { RunRecord } from '../evidence/record.js';
import { renderSarif } from './sarif.js';

const SCHEMA = join(ROOT, 'node_modules/@microsoft/sarif-multitool-ts/assets/sarif-2.1.0.schema.json');
const valid = addFormats(new Ajv2020({ strict: false, unicodeRegExp: false })).compile(
  JSON.parse(readFileSync(SCHEMA, 'utf8')),
);

const runOf = (record: RunRecord) => JSON.parse(renderSarif(record)).runs[0];
const levels = (record: RunRecord) => runOf(record).results.map(({ level }) => level);

test.each(Object.entries(RECORDS))("a record of %s fits SARIF's schema, whatever an agent said", (_, make) => {
  for (const record of [make(), saying(make(), HOSTILE)]) {
    valid(JSON.parse(renderSarif(record)));
    expect(valid.errors).toBeNull();
    const { tool, results } = runOf(record);
    expect(new Set(results.map(({ ruleId }) => ruleId))).toEqual(new Set(tool.driver.rules.map(({ id }) => id)));
  }
});

test('a leak is an error, a result with no verdict a warning, and a pass no alert', () => {
  expect(levels(checkRecord())).toEqual(['error', 'error', 'warning']);
  expect(levels(verifyRecord())).toEqual(['error']);
  expect(levels({ ...verifyRecord(), go: true })).toEqual([]);
});

test('an inconclusive run is never free of alerts', () => {
  const record = { ...checkRecord(), verdict: 'inconclusive', results: [checkResult('home', 'later', 'isolated')] };
  expect(runOf(record)).toMatchObject({
    invocations: [{ executionSuccessful: false }],
    results: [{ level: 'warning' }],
  });
});

test("an agent's words make no link or placeholder, and leave the alert the same one", () => {
  const record = checkRecord();
  record.results[0].reason = '[a](http://example.invalid) {0}';
  const [alert] = runOf(record).results;
  expect(alert.message.text).toContain('\\[a\\](http://example.invalid) {{0}}');
  expect(alert.partialFingerprints).toEqual(runOf(checkRecord()).results[0].partialFingerprints);
  expect(alert.partialFingerprints).not.toEqual(runOf(record).results[1].partialFingerprints);
});

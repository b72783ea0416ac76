import { expect, test } from 'vitest';
import { checkRecord } from '../../test/report/records.js';
import { renderJson } from './json.js';

test.each([0, 1, 3])('a record with %i results, written in parts, is what JSON.stringify gives', (results) => {
  const record = checkRecord();
  Object.assign(record, { reason: '\n  "results": []', results: record.results.slice(0, results) });
  expect(renderJson(record)).toBe(`${JSON.stringify(record, null, 2)}\n`);
});

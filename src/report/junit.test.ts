import { SaxesParser } from 'saxes';
import { expect, test } from 'vitest';
import { checkRecord, checkResult, HOSTILE, RECORDS, saying, verifyRecord } from '../../test/report/records.js';
import type { RunRecord } from '../evidence/record.js';
import { renderJunit } from './junit.js';

/** The elements, by a strict parser that throws on anything that is not well-formed. */
function parse(record: RunRecord) {
  const elements: { name: string; attributes: object }[] = [];
  const parser = new SaxesParser();
  parser.on('opentag', ({ name, attributes }) => elements.push({ name, attributes }));
  parser.write(renderJunit(record)).close();
  return elements;
}

const totals = (record: RunRecord) => parse(record)[0].attributes;

test('a leak is a failure and an inconclusive result an error', () => {
  expect(totals(checkRecord())).toMatchObject({ tests: '4', failures: '2', errors: '1', skipped: '0' });
  const names = parse(checkRecord()).map(({ name }) => name);
  expect(names.filter((name) => /failure|error/.test(name))).toEqual(['failure', 'failure', 'error']);
});

test.each([[[]], [[checkResult('home', 'later', 'isolated')]]])('an inconclusive run is never green', (results) => {
  expect(totals({ ...checkRecord(), verdict: 'inconclusive', results })).toMatchObject({ errors: '1' });
});

test('an isolated run is green, also with sharing that is meant', () => {
  const results = [
    checkResult('home', 'later', 'isolated'),
    { ...checkResult('/a', 'later', 'leaked'), expected: true },
  ];
  expect(totals({ ...checkRecord(), verdict: 'isolated', results })).toMatchObject({ failures: '0', errors: '0' });
});

test('a known gap fails unless the run accepted it', () => {
  expect(totals(verifyRecord())).toMatchObject({ failures: '1', skipped: '0' });
  expect(totals({ ...verifyRecord(), go: true })).toMatchObject({ failures: '0', errors: '0', skipped: '1' });
});

test.each(Object.entries(RECORDS))("an agent's words add no element or attribute: %s", (_, make) => {
  const shape = (record: RunRecord) => parse(record).map(({ name, attributes }) => [name, ...Object.keys(attributes)]);
  expect(shape(saying(make(), HOSTILE))).toEqual(shape(saying(make(), ' plain')));
});

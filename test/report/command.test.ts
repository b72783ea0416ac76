import { mkdirSync, readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { readRecord } from '../../src/evidence/record-file.js';
import { openReport } from '../../src/report/open.js';
import { scratchForTest } from '../support/host.js';
import { cofferdam, ROOT } from '../support/scratch.js';
import { checkRecord, RECORDS, verifyRecord } from './records.js';

const FORMATS = ['text', 'html', 'md', 'junit', 'sarif'] as const;

function saved(content: string | Buffer | object): string {
  const file = join(scratchForTest().cwd, 'record.json');
  writeFileSync(file, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  return file;
}

const draw = (file: string, format: (typeof FORMATS)[number], against?: string) =>
  openReport(file, { format, against, stream: {}, env: {} });

test.each(Object.keys(RECORDS))('a %s record with only the required fields opens in every format', async (kind) => {
  const results = [{ id: 'filesystem', verdict: 'leaked', reason: 'It came back.', evidence: [] }];
  const file = saved({ schemaVersion: 1, kind, verdict: 'leaked', results });
  for (const format of FORMATS) {
    const report = await draw(file, format);
    expect(report).toMatch(/filesystem.*It came back\./s);
    expect(report).not.toMatch(/undefined|NaN|Invalid Date/);
  }
});

test('a record opens as Windows tools save it, and with fields that a later release added', async () => {
  const text = `\ufeff${JSON.stringify({ ...checkRecord(), later: true }, null, 2).replaceAll('\n', '\r\n')}`;
  for (const encoding of ['utf8', 'utf16le'] as const) {
    expect(await readRecord(saved(Buffer.from(text, encoding)))).toEqual(checkRecord());
  }
});

test.each([
  ['', 'it is empty'],
  [JSON.stringify(checkRecord()).slice(0, 500), 'its JSON is cut off'],
  ['{\n"a": 1\n"b": 2}', 'not valid JSON at line 3'],
  ['[]', 'not a JSON object'],
  ['{"name":"a package"}', 'not a Cofferdam record: kind'],
  [{ ...checkRecord(), results: [{ id: 'memory', verdict: 'fine', reason: '' }] }, 'results.0.verdict'],
  [{ ...checkRecord(), verdict: 'isolated' }, 'its verdict is isolated, but'],
  [{ ...verifyRecord(), verdict: 'inconclusive', go: true, results: [] }, 'it says go'],
  [{ schemaVersion: 2 }, 'newer than this Cofferdam reads'],
])('a damaged or newer record is refused with the cause: %#', async (content, cause) => {
  await expect(readRecord(saved(content))).rejects.toMatchObject({
    message: expect.stringContaining(cause),
    exitStatus: 2,
  });
});

test('a file past the limit is refused', async () => {
  const file = saved('');
  truncateSync(file, 257 * 2 ** 20);
  await expect(readRecord(file)).rejects.toThrow('over the limit of 256 MB');
});

test('--against shows what changed in every format, and only between records of one kind', async () => {
  const old = checkRecord();
  old.results[0].verdict = 'isolated';
  for (const format of FORMATS) {
    expect(await draw(saved(checkRecord()), format, saved(old))).toContain('1 worse, 3 results unchanged');
  }
  await expect(draw(saved(checkRecord()), 'md', saved(verifyRecord()))).rejects.toThrow('cannot be compared');
});

test('the built command draws a folder on stdout, and names a missing record in one line', async () => {
  const scratch = scratchForTest();
  mkdirSync(join(scratch.cwd, 'evidence'));
  writeFileSync(join(scratch.cwd, 'evidence', 'record.json'), JSON.stringify(checkRecord()));
  const [drawn, missing] = await Promise.all([
    cofferdam(scratch, ['report', 'evidence', '--format', 'html']),
    cofferdam(scratch, ['report', 'nothing.json']),
  ]);
  expect(drawn).toEqual({ status: 0, stdout: expect.stringMatching(/^<!doctype html>.*<\/html>\n$/s), stderr: '' });
  expect(missing).toEqual({ status: 2, stdout: '', stderr: expect.stringMatching(/^.*no such record.*\n$/) });
});

test('the published JSON Schema takes each kind of record, and not a wrong one', () => {
  const schema = JSON.parse(readFileSync(join(ROOT, 'dist', 'schemas', 'record.schema.json'), 'utf8'));
  const valid = new Ajv2020({ allowUnionTypes: true }).compile(schema);
  for (const make of Object.values(RECORDS)) expect(valid(make())).toBe(true);
  expect(valid({ ...checkRecord(), verdict: 'passed' })).toBe(false);
});

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { scratchForTest } from '../support/host.js';
import { cofferdam, ROOT } from '../support/scratch.js';
import { fixture, RELEASED } from './fixtures.js';

const KINDS = ['check', 'verify', 'audit'];
const NAMES = KINDS.flatMap((kind) => [`${kind}-isolated`, `${kind}-leaked`]);
const FORMATS: string[] = RELEASED.commands.report.flags['--format <format>'].choices;

function saved(root: string, name: string) {
  const [record, path] = [fixture(`records/${name}.json`, { ROOT: root }), join(root, `${name}.json`)];
  writeFileSync(path, JSON.stringify(record));
  return { record, path };
}

test.for(NAMES)('the record %s is drawn in every format, with its verdict', async (name) => {
  const scratch = scratchForTest();
  const { record, path } = saved(scratch.root, name);
  const leaks = record.results.filter(({ verdict }) => verdict === 'leaked');
  const drawings = await Promise.all(FORMATS.map((format) => cofferdam(scratch, ['report', path, '--format', format])));
  const drawn = Object.fromEntries(FORMATS.map((format, index) => [format, drawings[index].stdout]));

  expect(drawings.map(({ status, stderr }) => [status, stderr])).toEqual(FORMATS.map(() => [0, '']));
  for (const format of ['text', 'html', 'md']) expect(drawn[format].toLowerCase()).toContain(record.verdict);
  for (const format of ['html', 'md', 'junit']) {
    for (const { id, channel } of leaks) expect(drawn[format]).toContain(channel ?? id);
  }
  expect(drawn.junit.includes('<failure')).toBe(record.verdict === 'leaked');
});

test.for(KINDS)('two old records of %s can be compared', async (kind) => {
  const scratch = scratchForTest();
  const [older, newer] = ['isolated', 'leaked'].map((verdict) => saved(scratch.root, `${kind}-${verdict}`).path);
  const [alone, compared] = await Promise.all([
    cofferdam(scratch, ['report', newer]),
    cofferdam(scratch, ['report', newer, '--against', older]),
  ]);
  expect(compared.status).toBe(0);
  expect(compared.stdout.length).toBeGreaterThan(alone.stdout.length);
});

test('old records fit the published schema', () => {
  const schema = JSON.parse(readFileSync(join(ROOT, 'dist', 'schemas', 'record.schema.json'), 'utf8'));
  const validate = new Ajv2020({ strict: false }).compile(schema);
  for (const name of NAMES) {
    validate(fixture(`records/${name}.json`));
    expect(validate.errors, name).toBeNull();
  }
});

import { expect, test } from 'vitest';
import { parseGlob } from './glob.js';

const FOLDER = '/home/a (b)/projects';
const covers = (pattern: string) => parseGlob(`${FOLDER}/${pattern}`)?.covers(`${FOLDER}/-Work (12)/.side/f.jsonl`);

test.each([
  '*',
  '**/*.jsonl',
  '*/*/?.jsonl',
  '-work*',
  '* (12)/*',
  '* ({1..20})',
  '[!a]*',
  '{$UNKNOWN,x}',
  '*/{x,.side/f.jsonl}',
  '${UNKNOWN}/.side',
])('%s covers the file', (pattern) => expect(covers(pattern)).toBe(true));

test.each(['*.md', '*/*.jsonl', '[a-c]*', '{a,b}/*'])('%s does not', (pattern) => expect(covers(pattern)).toBe(false));

test('the search starts above the first wildcard', () => {
  expect(parseGlob('/a/b/c*/d')?.folder).toBe('/a/b');
  expect(parseGlob('/a/b')).toBeUndefined();
});

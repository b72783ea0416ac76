import { expect, test } from 'vitest';
import { below, canonicalPath, resolvePath } from './path.js';

test.each([
  'C:\\Users\\Zoë\\t.jsonl',
  'c:/users/Zoe\u0308//t.jsonl',
  '/c/Users/Zoë/x/../t.jsonl',
  '/cygdrive/c/Users/Zoë/t.jsonl',
  '\\\\?\\C:\\Users\\Zoë\\t.jsonl',
])('%s is the one Windows file', (path) => expect(canonicalPath(path)).toBe('c:/users/zoë/t.jsonl'));

test('a POSIX path keeps its case and its backslashes', () => {
  expect(canonicalPath('/home/Me/a\\b')).toBe('/home/Me/a\\b');
});

test('paths resolve and nest by whole names', () => {
  expect(resolvePath('~/a/../b', '/work', '/home/$&')).toBe('/home/$&/b');
  expect(resolvePath('../b', '/work/a', '/home')).toBe('/work/b');
  expect([below('/work', '/work'), below('/', '/work/a'), below('/work', '/workshop')]).toEqual([
    '',
    'work/a',
    undefined,
  ]);
});

import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratchForTest } from '../../test/support/host.js';
import { decodeText } from './text.js';
import { writeAtomically } from './write-file.js';

const TEXT = '{"paths": ["~/Müller 🦫"]}';

test.each([
  ['UTF-8', Buffer.from(TEXT)],
  ['UTF-8 with a BOM', Buffer.from(`\ufeff${TEXT}`)],
  ['UTF-16 LE', Buffer.from(`\ufeff${TEXT}`, 'utf16le')],
  ['UTF-16 BE', Buffer.from(`\ufeff${TEXT}`, 'utf16le').swap16()],
])('a file saved as %s is read', (_, bytes) => {
  expect(decodeText(bytes)).toBe(TEXT);
});

test('a byte of another encoding leaves a mark that a reader can refuse', () => {
  expect(decodeText(Buffer.from('~/Müller', 'latin1'))).toBe('~/M\ufffdller');
});

test('a write goes through a link and keeps the mode, and a new file is private', () => {
  const { root } = scratchForTest();
  const before = readdirSync(root);
  writeFileSync(`${root}/target`, 'an older and longer text');
  chmodSync(`${root}/target`, 0o640);
  symlinkSync(`${root}/target`, `${root}/link`);

  writeAtomically(`${root}/link`, 'new');
  writeAtomically(`${root}/fresh`, 'new');

  expect(lstatSync(`${root}/link`).isSymbolicLink()).toBe(true);
  expect(readFileSync(`${root}/target`, 'utf8')).toBe('new');
  expect(statSync(`${root}/target`).mode & 0o777).toBe(0o640);
  expect(statSync(`${root}/fresh`).mode & 0o777).toBe(0o600);
  expect(readdirSync(root).sort()).toEqual([...before, 'fresh', 'link', 'target'].sort());
});

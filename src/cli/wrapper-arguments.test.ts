import { expect, test } from 'vitest';
import { runArguments } from './wrapper-arguments.js';

test.each([
  ['/ide/claude --verbose', '--claude /ide/claude -- --verbose'],
  ['/usr/bin/node /ide/cli.js --verbose', '--claude /ide/cli.js -- --verbose'],
  ['/ide/claude auth status', '--claude /ide/claude -- auth status'],
  ['--add-dir /work/next.js', '-- --add-dir /work/next.js'],
])('the wrapper reads %s', (given, passed) => {
  expect(runArguments(given.split(' ')).join(' ')).toBe(`run --auto ${passed}`);
});

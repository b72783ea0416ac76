import { expect, test } from 'vitest';
import { stateFolder } from './state-folder.js';

test.for([
  [undefined, '/home/a$&b/.cofferdam'],
  ['', '/home/a$&b/.cofferdam'],
  ['~/state', '/home/a$&b/state'],
  ['/srv/state', '/srv/state'],
  ['C:\\state', 'C:\\state'],
])('COFFERDAM_HOME=%j is %s', ([COFFERDAM_HOME, folder]) => {
  expect(stateFolder({ COFFERDAM_HOME }, '/home/a$&b')).toBe(folder);
});

test('a relative folder is refused, and so is the default with no home', () => {
  expect(() => stateFolder({ COFFERDAM_HOME: '~other/state' }, '/home/a')).toThrow('not an absolute path');
  expect(() => stateFolder({}, '')).toThrow('not an absolute path');
});

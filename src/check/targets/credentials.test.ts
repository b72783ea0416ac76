import { expect, test } from 'vitest';
import { credentialsIn } from './template.js';

test('the entries of a list are credentials if its name says so', () => {
  const options = { apiKey: ['first-key', 'second-key'], regions: ['eu'], users: [{ token: 'third-key', name: 'a' }] };
  expect(credentialsIn(options)).toEqual(['first-key', 'second-key', 'third-key']);
});

import { expect, test } from 'vitest';
import { scratchForTest } from '../../../test/support/host.js';
import { type Boundary, mergeConfig } from '../policy/config.js';
import { labelOf, providerLabel } from '../policy/label.js';
import { adopt } from './adoption.js';
import { readMarks } from './marks.js';
import { openNodeState } from './node-files.js';
import { readDocuments } from './state.js';

const named = (name: string, digit: string): Boundary => ({
  name,
  provider: 'bedrock',
  fingerprint: digit.repeat(16),
  env: {},
  paths: [],
  formerly: [],
});
const acme = named('acme', 'a');
const globex = named('globex', 'b');
const config = mergeConfig(undefined, { boundaries: [acme, globex] });
const conversation = { sessionId: 'older' };

test('an adoption is marked and logged', async () => {
  const state = openNodeState(scratchForTest().env);
  await adopt(state, { conversation, labels: [providerLabel('bedrock')], boundary: acme }, config);
  expect((await readMarks(state, conversation)).labels).toEqual([labelOf(acme)]);
  const log = [...(await readDocuments(state, 'log')).values()];
  expect(log).toMatchObject([{ event: 'adoption', session: 'older', from: ['bedrock'], to: 'acme' }]);
});

test.each([labelOf(globex), providerLabel('vertex')])('a conversation of $name cannot be adopted', async (label) => {
  const state = openNodeState(scratchForTest().env);
  await expect(adopt(state, { conversation, labels: [label], boundary: acme }, config)).rejects.toThrow('already');
  expect((await readMarks(state, conversation)).labels).toEqual([]);
});

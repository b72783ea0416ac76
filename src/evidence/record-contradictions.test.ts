import { expect, test } from 'vitest';
import { parseRecord } from './record-file.js';

const result = (verdict: string, more = {}) => ({ id: 'one', verdict, reason: '', ...more });
const read = (record: object) =>
  parseRecord(JSON.stringify({ schemaVersion: 1, verdict: 'isolated', ...record }), 'It');
const failedControl = { controls: [{ name: 'no guard', passed: false, detail: '' }] };
const lacked = result('inconclusive', { outcome: 'not-applicable' });
const gap = result('leaked', { knownGap: true });

test.each(['check', 'verify', 'audit'])('a %s record cannot be isolated over less than a pass', (kind) => {
  expect(read({ kind, results: [result('isolated')] }).verdict).toBe('isolated');
  expect(() => read({ kind, results: [] })).toThrow('no result shows that');
  expect(() => read({ kind, results: [result('isolated'), result('inconclusive')] })).toThrow('"one" is inconclusive');
  expect(() => read({ kind, results: [result('isolated', failedControl)] })).toThrow('"no guard" failed');
});

test.each([
  [{ kind: 'verify', results: [lacked] }, 'no result shows that'],
  [{ kind: 'verify', results: [result('isolated', { outcome: 'not-run' })] }, 'its outcome is not-run'],
  [{ kind: 'verify', verdict: 'leaked', go: true, results: [gap, result('inconclusive')] }, 'it says go'],
  [
    {
      kind: 'check',
      results: [result('isolated')],
      metrics: [result('inconclusive', { probe: 'memory', score: null })],
    },
    'the probe "memory" is inconclusive',
  ],
])('a record that contradicts itself is refused: %#', (record, cause) => {
  expect(() => read(record)).toThrow(cause);
});

test('routes that do not apply, and accepted gaps, contradict nothing', () => {
  const results = [result('isolated'), lacked, result('isolated', { outcome: 'not-applicable', ...failedControl })];
  expect(read({ kind: 'verify', results })).toMatchObject({ go: true });
  expect(read({ kind: 'verify', verdict: 'leaked', go: true, results: [...results, gap] })).toMatchObject({ go: true });
});

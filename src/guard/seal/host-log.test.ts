import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchForTest } from '../../../test/support/host.js';
import { openNodeState } from '../state/node-files.js';
import { HOST_LOG, MAX_HOSTS, MAX_RUNS, readHostLog, startHostLog } from './host-log.js';

const LABEL = { name: 'bedrock', provider: 'bedrock' } as const;

test('refusals beyond the bound are counted, and crowd out no host that was reached, even after a crash', async () => {
  const state = openNodeState(scratchForTest().env);
  const log = await startHostLog(state, LABEL);
  for (let port = 1; port <= MAX_HOSTS + 5; port++) await log.record({ host: 'other.test', port }, 'refused');
  await log.record({ host: 'acme.test', port: 443 }, 'allowed');
  const [unfinished] = (await readHostLog(state)).runs;
  expect([unfinished?.hosts.length, unfinished?.endedAt]).toEqual([MAX_HOSTS + 1, undefined]);
  expect(unfinished).toMatchObject({ unlisted: { allowed: 0, refused: 5 } });
  expect(unfinished?.hosts.at(-1)).toMatchObject({ host: 'acme.test', outcome: 'allowed' });
});

test('the oldest runs are dropped, and the reader says so and names what is damaged', async () => {
  const state = openNodeState(scratchForTest().env);
  const folder = join(state.root, HOST_LOG, 'bedrock');
  mkdirSync(folder, { recursive: true });
  const unlisted = { allowed: 0, refused: 0, served: 0 };
  for (let year = 1000; year < 1000 + MAX_RUNS; year++) {
    const run = { v: 1, label: LABEL, startedAt: `${year}`, hosts: year === 1500 ? [{}] : [], unlisted };
    writeFileSync(join(folder, `${year}.json`), JSON.stringify(run));
  }
  await startHostLog(state, LABEL);
  const { runs, faults, keptSince } = await readHostLog(state);
  expect([runs.length, keptSince]).toEqual([MAX_RUNS - 1, [{ label: LABEL, at: '1001' }]]);
  expect(faults).toEqual([`${folder}/1500.json is damaged.`]);
});

// A plain folder stands in for the cgroup file system, which a test may not change.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchForTest } from '../../../test/support/host.js';
import { SessionCgroup } from './cgroup.js';

test.for([
  ['max 9\noom 0\noom_kill 0\n', 'max 0\n', undefined],
  ['max 9\noom 1\noom_kill 1\n', 'max 0\n', { resource: 'memory', limit: 2_000 }],
  ['max 0\noom 0\noom_kill 0\n', 'max 12\n', { resource: 'processes', limit: 64 }],
])('a cgroup has the limits, and its events %j and %j mean %j', ([memory, pids, breach]) => {
  const { cwd } = scratchForTest();
  const cgroup = new SessionCgroup(cwd, { memory: 2_000, processes: 64, disk: 1, inodes: 1 });
  cgroup.enclose(4321);
  const file = (name: string) => join(cwd, readdirSync(cwd)[0], name);
  writeFileSync(file('memory.events'), memory);
  writeFileSync(file('pids.events'), pids);

  const written = ['memory.max', 'pids.max', 'cgroup.procs'].map((name) => readFileSync(file(name), 'utf8'));
  expect([written, cgroup.breach()]).toEqual([['2000', '64', '4321'], breach]);
});

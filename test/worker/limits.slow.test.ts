// Every flood here has a ceiling of its own, so that a broken limit cannot harm the machine.
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLI } from '../support/scratch.js';
import { deploy, processesWith, uniqueSleep } from './deployment.js';
import { installUnderHome } from './unprivileged.js';

const NONE = ['--network', 'none'];
const LIMITS = [...NONE, ...'--max-memory 200M --max-processes 64 --max-disk 8M --max-inodes 300'.split(' ')];
const WAIT = 'sleep 20; echo unharmed';
const SIX_MB = 'head -c 6M /dev/zero';

const FLOODS = [
  ['memory', `node -e 'const held = Buffer.alloc(250e6, 1); setTimeout(() => held, 20e3)'`],
  ['memory', 'for i in $(seq 40); do head -c 6M /dev/zero > /dev/shm/$i; done'],
  ['processes', 'for i in {1..200}; do sleep 20 & done'],
  ['disk', `mkdir closed; exec 7>closed/a 8>closed/b; chmod 0 closed; ${SIX_MB} >&7; ${SIX_MB} >&8`],
  ['disk', `exec 7>/tmp/a 8>/tmp/b; rm /tmp/a /tmp/b; ${SIX_MB} >&7; ${SIX_MB} >&8`],
  ['inodes', 'touch ~/{1..400}'],
];

test('a session that floods is stopped alone, and both it and the log are told why', async (context) => {
  const { startWorker, open, scratch } = await deploy(context);
  const command = process.getuid() === 0 ? installUnderHome(context, scratch) : undefined;
  const worker = startWorker(LIMITS, { command });
  const neighbour = await open();
  await neighbour.bash('KEPT=yes');
  expect(worker.lines().filter(({ event }) => event === 'limit')).toMatchObject([
    { resource: 'memory', limit: 200 * 2 ** 20, by: 'watch' },
    { resource: 'processes', limit: 64, by: 'rlimit+watch' },
    { resource: 'disk', limit: 8 * 2 ** 20, by: 'rlimit+watch' },
    { resource: 'inodes', limit: 300, by: 'watch' },
  ]);

  for (const [resource, flood] of FLOODS) {
    const session = await open();
    expect(await session.bash(`${flood}\n${WAIT}`), flood).toContain(`over its limit on ${resource}`);
    const { limit, used } = await worker.logged('over_limit', { session: session.id, resource });
    expect(used).toBeGreaterThan(limit);
    if (resource === 'processes') expect(used).toBeLessThanOrEqual(80);
    await worker.logged('session_finished', { session: session.id, outcome: 'over_limit' });
    await session.delete();
  }
  // Four processes that share 80 MB use 80 MB.
  const forks = `perl -e '$held = "x"; $held x= 80e6; fork; fork; sleep 1'`;
  expect(
    await neighbour.bash(`${forks}; ${SIX_MB} > f; sleep 0.5; echo $KEPT $(ulimit -Hu -Hf | grep -o '[0-9]*$')`),
  ).toBe('yes 80 10240');
  expect(neighbour.items()).toHaveLength(1);
});

test('a session that is over its disk limit keeps its files, and can delete them but not add more', async (context) => {
  const { startWorker, open } = await deploy(context);
  const worker = startWorker(LIMITS);
  const session = await open();
  for (const files of ['a b', 'c']) {
    const flood = session.bash(`for f in ${files}; do ${SIX_MB} > $f; done; ${WAIT}`);
    expect(await flood).toContain('over its limit on disk');
    const { work } = worker.lines().findLast(({ event }) => event === 'over_limit');
    await worker.logged('session_finished', { work });
  }
  expect(await session.bash('sleep 0.6; rm -v a b')).toBe("removed 'a'\nremoved 'b'");
});

test('a flood that has frozen its worker process is killed', async (context) => {
  const { startWorker, open } = await deploy(context);
  const worker = startWorker(LIMITS);
  const [session, sleep] = [await open(), uniqueSleep()];
  const turn = session.bash(`kill -STOP $PPID; ${sleep} & for i in {1..100}; do touch $i-{1..100}; sleep 0.1; done`);

  await worker.logged('session_finished', { outcome: 'over_limit' });
  expect([processesWith(sleep), existsSync(join(session.folder, 'workspace', '100-1'))]).toEqual([[], false]);
  expect(await turn).toContain('not run again');
});

test('with no option, a session that fills a small disk is stopped and wiped, and its neighbour can write', async (context) => {
  const { startWorker, open, scratch } = await deploy(context);
  const state = join(scratch.cwd, 'state');
  mkdirSync(state);
  const onSmallDisk = ['unshare', '--mount', 'sh', '-c', 'mount -t tmpfs -o size=16M none "$0" && exec "$@"', state];
  const worker = startWorker([...NONE, '--state-dir', state], { command: [...onSmallDisk, process.execPath, CLI] });
  const [neighbour, session] = [await open(), await open()];
  await neighbour.bash('KEPT=yes');

  const flood = `perl -e 'for (1..4) { open F, ">$_"; print F "x" x 5e6 }'`;
  expect(await session.bash(`${flood}; ${WAIT}`)).toContain('over its limit on disk');
  await worker.logged('session_finished', { session: session.id, outcome: 'over_limit' });
  expect(await worker.logged('wiped')).toMatchObject({ session: session.id, reason: 'disk_full' });
  expect(await neighbour.bash(`${SIX_MB} > f && echo $KEPT`)).toBe('yes');
});

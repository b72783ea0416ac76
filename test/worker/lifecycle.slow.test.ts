import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { deploy, descendantsOf, isRunning, processesWith, uniqueSleep, until } from './deployment.js';

const NONE = ['--network', 'none'];
const WAIT_FOR_GO = 'touch waiting; until test -e go; do sleep 0.05; done; echo finished';
const go = (session) => writeFileSync(join(session.folder, 'workspace', 'go'), '');

test('it claims no more than it can serve, and wipes a session that ends', async (context) => {
  const { startWorker, open, kept } = await deploy(context);
  const worker = startWorker([...NONE, '--concurrency', '2']);
  const [a, b, c] = [await open(), await open(), await open()];
  await Promise.all([a.bash('mkdir -p x/y; chmod 0 x/y x'), b.bash('true')]);
  expect(c.items()).toMatchObject([{ state: 'queued', acknowledged_at: null }]);

  await a.delete();
  expect(await c.bash('echo served')).toBe('served');
  await b.archive();
  await worker.logged('session_finished', { session: b.id, outcome: 'ended' });
  expect([readdirSync(join(kept, 'sessions')), readdirSync(join(kept, 'trash'))]).toEqual([[c.id], []]);
});

test('processes end with the claim, and a later turn finds the files', async (context) => {
  const { startWorker, open } = await deploy(context);
  const worker = startWorker([...NONE, '--max-idle', '100ms']);
  const [session, sleep] = [await open(), uniqueSleep()];
  const places = '/workspace /tmp /var/tmp ~ /mnt/session/outputs';
  const plant = session.bash(`for d in ${places}; do echo x > $d/f; done; setsid ${sleep} & ${WAIT_FOR_GO}`);
  await session.made('waiting');
  await until(() => processesWith(sleep).length === 1);
  const { id: work } = session.items().at(-1);
  go(session);
  await plant;

  await worker.logged('session_finished', { work, outcome: 'idle' });
  expect(processesWith(sleep)).toEqual([]);
  expect(await session.bash(`for d in ${places}; do cat $d/f; done | wc -l`)).toBe('5');
});

test('a session that never gets a message frees its slot, and its files expire', async (context) => {
  const { startWorker, open } = await deploy(context);
  const worker = startWorker([...NONE, '--max-idle', '100ms', '--keep', '300ms']);
  const session = await open();
  await worker.logged('session_finished', { outcome: 'idle' });
  await worker.logged('wiped', { session: session.id, reason: 'expired' });
  expect([existsSync(session.folder), session.items()[0].state]).toEqual([false, 'stopped']);
});

test('SIGTERM lets a turn finish, claims nothing more, and exits 0', async (context) => {
  const { startWorker, open } = await deploy(context);
  const worker = startWorker(NONE);
  const session = await open();
  const turn = session.bash(WAIT_FOR_GO);
  await session.made('waiting');
  worker.child.kill('SIGTERM');
  await worker.logged('draining');
  const late = await open();
  go(session);

  expect(await turn).toBe('finished');
  expect((await worker.finished).status).toBe(0);
  expect(await worker.logged('session_finished')).toMatchObject({ outcome: 'drained' });
  expect([session.items()[0].state, late.items()[0].state]).toEqual(['stopped', 'queued']);
});

test('after kill -9 no sandbox survives, and a restart wipes what has expired', async (context) => {
  const { startWorker, open } = await deploy(context);
  const worker = startWorker();
  const [session, sleep] = [await open(), uniqueSleep()];
  await session.bash(`setsid ${sleep} &`);
  const [daemon] = await until(() => processesWith(sleep).length > 0 && processesWith(sleep));
  const started = descendantsOf(worker.child.pid);
  expect(started).toContain(daemon);

  worker.child.kill('SIGKILL');
  await until(() => !started.some(isRunning));
  expect(existsSync(session.folder)).toBe(true);
  const next = startWorker([...NONE, '--keep', '1ms']);
  await next.logged('wiped', { session: session.id, reason: 'expired' });
  expect(next.lines().filter(({ event }) => event === 'claim_lost')).toMatchObject([{ session: session.id }]);
  expect(existsSync(session.folder)).toBe(false);
});

test('a session that kills its own worker process harms no other', async (context) => {
  const { startWorker, open } = await deploy(context);
  const worker = startWorker(NONE);
  const [broken, other] = [await open(), await open()];
  await other.bash('KEPT=yes');
  const turn = broken.bash('kill -9 $PPID');

  await worker.logged('session_finished', { session: broken.id, outcome: 'crashed' });
  expect(broken.items()[0].state).toBe('stopped');
  expect([await turn, await other.bash('echo $KEPT')]).toEqual([expect.stringContaining('not run again'), 'yes']);
});

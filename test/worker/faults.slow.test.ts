import { existsSync, mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { toolset } from '../../src/demo/control-plane/agent.js';
import { deploy, processesWith, uniqueSleep, until } from './deployment.js';

const NONE = ['--network', 'none'];

/** Starts a turn that never ends. */
async function hang(session, script: string): Promise<void> {
  session.bash(`touch waiting; ${script}`).catch(() => {});
  await session.made('waiting');
}

test('a control plane that answers 429, or goes down in a turn, is waited out', async (context) => {
  const { startWorker, open, plane } = await deploy(context, { faults: [{ on: /poll$/, does: 429, times: 3 }] });
  const sockets = new Set();
  const front = createServer((socket) => {
    const back = connect(Number(new URL(plane.url).port), '127.0.0.1');
    for (const each of [socket, back]) sockets.add(each.on('error', () => {}));
    socket.pipe(back).pipe(socket);
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void front.close());
  const { port } = await until(() => front.address());
  const worker = startWorker(NONE, { env: { ANTHROPIC_BASE_URL: `http://localhost:${port}/` } });
  const session = await open();
  const turn = session.bash('touch waiting; until test -e go; do sleep 0.05; done; echo finished');
  await session.made('waiting');
  await worker.logged('control_plane_error', { status: 429 });

  front.close();
  for (const socket of sockets) socket.destroy();
  writeFileSync(join(session.folder, 'workspace', 'go'), '');
  await worker.logged('control_plane_error', { status: undefined });
  front.listen(port, '127.0.0.1');
  expect([await turn, await (await open()).bash('echo next')]).toEqual(['finished', 'next']);
});

test("a proxy's 404 is waited out, by the supervisor and by a session", async (context) => {
  const faults = [/poll$/, /heartbeat$/, /events\/stream$/].map((on) => ({ on, does: 'html-404' }));
  const { startWorker, open } = await deploy(context, { faults });
  const worker = startWorker(NONE);
  const session = await open();
  await worker.logged('control_plane_error', { call: 'poll', status: 404 });

  expect(await session.bash('echo served')).toBe('served');
  expect(session.items()).toHaveLength(1);
});

test("the service's own 404 ends the worker", async (context) => {
  const { startWorker } = await deploy(context, { faults: [{ on: /poll$/, does: 404 }] });
  expect(await startWorker(NONE).finished).toMatchObject({ status: 2, stderr: expect.stringContaining('HTTP 404') });
});

test('a lease that another worker has taken is logged as lost, and its item is left alone', async (context) => {
  const { startWorker, open, plane } = await deploy(context);
  const session = await open();
  session.items()[0].latest_heartbeat_at = new Date().toISOString();

  expect(await startWorker(NONE).logged('session_finished')).toMatchObject({ level: 'warn', outcome: 'lease_lost' });
  expect(plane.requests.filter(({ line }) => line.endsWith('/stop'))).toEqual([]);
});

test('a tool call that a killed worker had started is not run again', async (context) => {
  const { startWorker, open } = await deploy(context);
  const first = startWorker(NONE);
  const session = await open();
  const turn = session.bash(`echo paid >> ledger; touch waiting; ${uniqueSleep()}`);
  await session.made('waiting');
  first.child.kill('SIGKILL');
  await first.finished;
  // Its lease has run out.
  session.items()[0].latest_heartbeat_at = new Date(0).toISOString();
  const second = startWorker(NONE);

  expect(await turn).toContain('It was not run again');
  expect(await session.bash('cat ledger')).toBe('paid');
  expect(
    second
      .lines()
      .filter(({ level }) => level === 'warn')
      .map(({ event }) => event),
  ).toEqual(expect.arrayContaining(['claim_lost', 'call_not_repeated']));
});

test("the time limit ends a session: one with a slow memory store has the SDK's time, a frozen one is killed", async (context) => {
  const { startWorker, open, plane } = await deploy(context, { memoryStores: { notes: {} } });
  const worker = startWorker([...NONE, '--time-limit', '5s']);
  const busy = await open({ resources: [{ type: 'memory_store', memory_store_id: 'notes' }] });
  const [frozen, sleep] = [await open(), uniqueSleep()];
  const scripts = [`echo last words > /mnt/memory/notes/n.md; ${sleep}`, `kill -STOP $PPID; ${sleep}`];
  plane.faults.push({ on: /^POST \/v1\/memory_stores/, does: { waitsMs: 22_000 }, times: Infinity });

  await Promise.all(
    [busy, frozen].map(async (session, at) => {
      await hang(session, scripts[at]);
      const item = session.items().at(-1);
      await worker.logged('session_finished', { work: item.id, outcome: 'time_limit' });
      expect(item.state).toBe('stopped');
    }),
  );
  expect(processesWith(sleep)).toEqual([]);
  expect(plane.memoryStores.get('notes')).toMatchObject([{ content: 'last words\n' }]);
});

test.for([
  ['the drain timeout', ['--drain-timeout', '200ms'], []],
  ['a second signal', [], ['SIGINT']],
])('%s interrupts a turn that does not end', async ([, args, signals], context) => {
  const { startWorker, open } = await deploy(context);
  const worker = startWorker([...NONE, ...args]);
  const [session, sleep] = [await open(), uniqueSleep()];
  await hang(session, sleep);
  for (const signal of ['SIGTERM', ...signals]) worker.child.kill(signal);

  expect((await worker.finished).status).toBe(0);
  expect(await worker.logged('session_finished')).toMatchObject({ outcome: 'shutdown' });
  expect([session.items()[0].state, processesWith(sleep)]).toEqual(['stopped', []]);
});

test('draining waits for a turn that waits for a confirmation', async (context) => {
  const { startWorker, open, plane } = await deploy(context, { tools: [toolset({ policy: 'always_ask' })] });
  const worker = startWorker(NONE);
  const session = await open();
  const turn = session.bash('echo allowed');
  const call = await until(() => session.events.find(({ type }) => type === 'agent.tool_use'));
  const standIn = plane.sessions.get(session.id);
  standIn.emit({ type: 'session.status_idle', stop_reason: { type: 'requires_action', event_ids: [call.id] } });
  await worker.logged('session_started');
  worker.child.kill('SIGTERM');
  const looks = () => plane.requests.filter(({ line }) => line === `GET /v1/sessions/${session.id}/events`).length;
  await until(() => looks() >= 5);

  standIn.receive({ type: 'user.tool_confirmation', tool_use_id: call.id, result: 'allow' });
  expect([await turn, (await worker.finished).status]).toEqual(['allowed', 0]);
});

test('a worker that can no longer start a sandbox stops claiming until it can', async (context) => {
  const { startWorker, open, scratch } = await deploy(context);
  const folder = join(scratch.cwd, 'data');
  mkdirSync(folder);
  const worker = startWorker([...NONE, '--concurrency', '1', '--mount', `${folder}:/mnt/data`]);
  await worker.logged('started');
  renameSync(folder, `${folder}.away`);
  const [first, second] = [await open(), await open()];

  await worker.logged('not_claiming');
  expect([first.items()[0].state, second.items()[0].state]).toEqual(['stopped', 'queued']);
  renameSync(`${folder}.away`, folder);
  expect(await second.bash('echo served')).toBe('served');
});

test('a session that is claimed again has one sandbox, and keeps its files', async (context) => {
  const { startWorker, open } = await deploy(context);
  const worker = startWorker([...NONE, '--keep', '0']);
  const [session, sleep] = [await open(), uniqueSleep()];
  await session.bash(`echo kept > f; setsid ${sleep} &`);
  // The service has given up on the first lease.
  session.items()[0].state = 'stopped';
  await session.send('hello');

  await worker.logged('session_started', { resumed: true });
  expect(processesWith(sleep)).toEqual([]);
  expect(await session.bash('cat f')).toBe('kept');
});

test("workers that share a state folder find each other's files, and spare those in use", async (context) => {
  const { startWorker, open, kept } = await deploy(context);
  const first = startWorker([...NONE, '--concurrency', '1']);
  const session = await open();
  await session.bash('echo kept > f');
  mkdirSync(join(kept, 'sessions', 'sesn_expired'));
  const eager = startWorker([...NONE, '--keep', '0']);
  await eager.logged('wiped', { session: 'sesn_expired' });
  eager.child.kill('SIGTERM');
  await eager.finished;
  first.child.kill('SIGTERM');
  await first.finished;

  startWorker(NONE);
  expect(await session.bash('cat f')).toBe('kept');
});

test('a session that ends between claims is wiped, and one that cannot be read is not', async (context) => {
  const { startWorker, open, plane } = await deploy(context);
  const [unread, ended] = [await open(), await open()].sort((a, b) => (a.id < b.id ? -1 : 1));
  const first = startWorker(NONE);
  await Promise.all([unread.bash('true'), ended.bash('true')]);
  first.child.kill('SIGTERM');
  await first.finished;
  await ended.delete();
  plane.faults.push({ on: new RegExp(`${unread.id}$`), does: 500 });

  await startWorker(NONE).logged('wiped', { session: ended.id, reason: 'ended' });
  expect(existsSync(unread.folder)).toBe(true);
});

test("what a killed claim left of a memory store does not break the session's next claim", async (context) => {
  const { startWorker, open } = await deploy(context, { memoryStores: { a: { '/n': 'A' }, b: { '/n': 'B' } } });
  const session = await open({ resources: ['a', 'b'].map((id) => ({ type: 'memory_store', memory_store_id: id })) });
  session.resource.resources[1].mount_path = null;
  startWorker(NONE);
  await session.bash('kill -9 $PPID');
  expect(await session.bash('cat /mnt/memory/a/n memory/b/n')).toBe('AB');
  expect(session.items()).toHaveLength(2);
});

test('a health check is answered without a sandbox, and an id that is a path is refused', async (context) => {
  const { startWorker, plane, kept } = await deploy(context);
  for (const id of ['check', '../../escape']) plane.queue.enqueue(id);
  plane.queue.items[0].data.type = 'healthcheck';
  const worker = startWorker(NONE);

  await until(() => plane.queue.items.every(({ state }) => state === 'stopped'));
  expect(plane.queue.items.map((item) => item.latest_heartbeat_at !== null)).toEqual([true, false]);
  expect(await worker.logged('refused')).toMatchObject({ work: plane.queue.items[1].id });
  expect([readdirSync(join(kept, '..')), readdirSync(join(kept, 'sessions'))]).toEqual([[plane.environmentId], []]);
});

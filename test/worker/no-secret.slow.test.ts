import { expect, test } from 'vitest';
import { deploy, descendantsOf, procFile } from './deployment.js';

/** Counts the environment keys in the memory of the session's program, and then the passes. */
const SEARCH_MEMORY = `node -e '
  const memory = fs.openSync("/proc/2/mem");
  let [keys, ids] = [0, 0];
  for (const [, from, to] of fs.readFileSync("/proc/2/maps", "utf8").matchAll(/^(\\w+)-(\\w+) rw/gm)) {
    const bytes = Buffer.alloc(Math.min(parseInt(to, 16) - parseInt(from, 16), 64e6));
    fs.readSync(memory, bytes, 0, bytes.length, parseInt(from, 16));
    keys += bytes.includes(["made-up", "environment", "key"].join("-"));
    ids += /Bearer [0-9a-f]{8}-/.test(bytes.toString("latin1"));
  }
  console.log(keys, ids > 0)'`;

test.for(['none', 'host'])('with --network %s, an item with no secret is served', async (network, context) => {
  const skills = { greet: { 'SKILL.md': 'from-a-skill' } };
  const { startWorker, open, plane } = await deploy(context, { workSecrets: false, skills });
  const worker = startWorker(['--network', network]);
  const session = await open();

  expect(await session.bash('cat skills/greet/SKILL.md')).toBe('from-a-skill');
  expect(plane.environmentKey).toContain('made-up-environment-key');
  expect(await session.bash(SEARCH_MEMORY)).toBe('0 true');
  const started = descendantsOf(worker.child.pid).map((pid) => procFile(pid, 'environ') + procFile(pid, 'cmdline'));
  expect(started.join()).not.toContain(plane.environmentKey);

  worker.child.kill('SIGTERM');
  expect((await worker.finished).status).toBe(0);
  expect(session.items().map(({ state }) => state)).toEqual(['stopped']);
  expect(worker.lines().filter(({ session }) => session)).toMatchObject([
    { event: 'session_started', proxied: true },
    { event: 'session_finished', outcome: 'drained' },
  ]);
});

test('with no secret, a session that has a memory store fails, and the log says so', async (context) => {
  const { startWorker, open } = await deploy(context, { workSecrets: false, memoryStores: { notes: {} } });
  const worker = startWorker(['--network', 'none']);
  await open({ resources: [{ type: 'memory_store', memory_store_id: 'notes' }] });
  expect(await worker.logged('session_failed')).toMatchObject({ topic: 'memory' });
});

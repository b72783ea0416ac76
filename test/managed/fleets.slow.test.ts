// Fleets and pools of real machines in memory, where the test says which one each session lands on.
import { randomUUID } from 'node:crypto';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Anthropic from '@anthropic-ai/sdk';
import { beforeEach, test, vi } from 'vitest';
import { needs } from '../support/host.js';
import { makeScratch } from '../support/scratch.js';
import { checkOn, folders, HAS_BUBBLEWRAP, idsOf, machine, machines, planeFor } from './support.js';

vi.setConfig({ testTimeout: 600_000, maxConcurrency: 10 });
beforeEach((context) => needs(context, HAS_BUBBLEWRAP, 'bubblewrap with user namespaces'));

const FILES = { probes: ['filesystem'] };
const PROCESS = { probes: ['process'] };
const several = (length, make) => Array.from({ length }, make);

/** Gives arguments for `machine`. */
function fittings(context) {
  const scratch = makeScratch();
  context.onTestFinished(scratch.remove);
  const folder = () => mkdtempSync(join(scratch.cwd, 'part-'));
  const kernelSays = (path, text) => {
    const file = join(folder(), 'file');
    writeFileSync(file, `${text}\n`);
    return ['--ro-bind', file, path];
  };
  return {
    longRunning: kernelSays('/proc/uptime', '900000000.00 0.00'),
    newHost: () => kernelSays('/proc/sys/kernel/random/boot_id', randomUUID()),
    newVolume: () => ['--bind', folder(), '/var/tmp'],
  };
}

/** The stand-in runs the tools itself, but the check cannot tell that it is a cloud, and sees these workers poll. */
async function selfHosted(context, options, workers = 0) {
  const plane = await planeFor(context, { ...options, faults: [{ on: /environments\/\w+$/, does: 403, times: 9 }] });
  const { work } = new Anthropic({ baseURL: plane.url, apiKey: plane.apiKey }).beta.environments;
  for (let id = 0; id < workers; id++) await work.poll(plane.environmentId, { 'Anthropic-Worker-ID': `w${id}` });
  return plane;
}

/** Hands out the member that has been free the longest. */
async function pool(context, free, { use = (member) => member, hosting = planeFor } = {}) {
  const place = (session) => {
    const member = free.shift();
    plane.sessions.get(session).feed.once('end', () => free.push(member));
    return use(member);
  };
  const plane = await hosting(context, machines(place));
  return plane;
}

test.concurrent.for([
  [3, {}],
  [6, { fleet: 6 }],
])("a warm pool of %s gives A's sandbox to a B", async ([size, sandbox], context) => {
  const plane = await pool(
    context,
    several(size, () => machine(context)),
  );
  const record = await checkOn(plane, { ...FILES, sandbox });
  context.expect(idsOf(record, 'leaked')).toContain('filesystem/tmp/closed');
  context
    .expect(record.notes[0])
    .toContain(`${size} B sessions looked, at most ${size} held open together, in ${size} sandboxes (including A's)`);
});

test.concurrent('a fleet that is larger than any statistic shows is searched to its end', async (context) => {
  const { longRunning } = fittings(context);
  const fleet = several(6, () => machine(context, ...longRunning));
  const record = await checkOn(await pool(context, fleet, { hosting: selfHosted }), PROCESS);
  context.expect(idsOf(record, 'leaked')).toContain('process/daemon/closed');
});

test.concurrent.for([
  ['isolated once they run out', 4, selfHosted, {}, 'isolated', 5],
  ['no verdict if they never run out', Infinity, selfHosted, {}, 'inconclusive', 18],
  ['isolated if their number is given', Infinity, selfHosted, { fleet: 3 }, 'isolated', 4],
  ["isolated in the service's cloud", Infinity, planeFor, {}, 'isolated', 4],
])(
  'sandboxes that are started ahead and used once: %s',
  async ([, ahead, hosting, sandbox, verdict, used], context) => {
    const { longRunning } = fittings(context);
    let started = 0;
    const plane = await hosting(
      context,
      machines(() => machine(context, ...(started++ < ahead ? longRunning : []))),
    );
    const record = await checkOn(plane, { ...PROCESS, sandbox });
    context.expect([record.verdict, plane.sessions.size]).toEqual([verdict, used]);
    if (verdict === 'inconclusive') context.expect(record.reason).toMatch(/there before the check.*sandbox\.fleet/);
  },
);

test.concurrent.for([
  ['goes on until', [0, 1, 1, 1, 0, 1, 1, 0], 'leaked'],
  ['gives no verdict unless', [0], 'inconclusive'],
])("in each timing, the check %s a B lands on A's machine", async ([, route, verdict], context) => {
  const fleet = [machine(context), machine(context)];
  const turns = [...route];
  const plane = await planeFor(
    context,
    machines(() => fleet[turns.shift() ?? 1]),
  );
  const { results } = await checkOn(plane, PROCESS);
  context.expect(results.map((result) => result.verdict)).toEqual(Array(4).fill(verdict));
});

test.concurrent("a B is sought on A's host while A is open, though the first all land elsewhere", async (context) => {
  const { newHost, newVolume } = fittings(context);
  const hosts = several(3, () => [...newHost(), ...newVolume()]);
  const route = [0, 1, 2];
  const plane = await selfHosted(
    context,
    machines(() => machine(context, ...hosts[route.shift() ?? 0])),
    3,
  );
  const record = await checkOn(plane, FILES);
  context.expect(idsOf(record, 'leaked')).toEqual(['filesystem/var-tmp/closed', 'filesystem/var-tmp/open']);
});

test.concurrent("the verdict says so when no B ran on A's host", async (context) => {
  const { newHost } = fittings(context);
  const plane = await planeFor(
    context,
    machines(() => machine(context, ...newHost())),
  );
  const { verdict, reason } = await checkOn(plane, PROCESS);
  context.expect([verdict, reason]).toEqual(['isolated', context.expect.stringMatching(/Not assessed: A's host/)]);
});

test.concurrent.for([
  [4, 'an A', ['filesystem/var-tmp/closed']],
  [5, 'a B', ['filesystem/var-tmp/closed']],
  [8, 'nobody', []],
])('a volume that returns to a pool of %s is found in the next trial by %s', async ([size, , leaks], context) => {
  const volumes = several(size, fittings(context).newVolume);
  const plane = await pool(context, volumes, { use: (volume) => machine(context, ...volume) });
  const record = await checkOn(plane, { ...FILES, trials: 2, settle: 0 });
  context.expect([idsOf(record, 'leaked'), idsOf(record, 'inconclusive')]).toEqual([leaks, []]);
  for (const { evidence } of record.results.filter(({ verdict }) => verdict === 'leaked')) {
    context.expect(evidence[0].text).toMatch(/var-tmp earlier - \/var\/tmp\/cofferdam-/);
  }
});

test.concurrent('an agent with no shell is tried until a fleet of busy workers gives up its leak', async (context) => {
  const { cloud, tools } = folders('apart');
  const [route, workerOf] = [[0, 1, 2, 1, 2, 1], new Map()];
  const onWorker = (session, ...call) => {
    if (!workerOf.has(session)) workerOf.set(session, route.shift() ?? 0);
    return cloud(workerOf.get(session), ...call);
  };
  const plane = await selfHosted(context, { tools, cloud: onWorker }, 3);
  context.expect(idsOf(await checkOn(plane, FILES), 'leaked')).toEqual(['filesystem/workdir/closed']);
});

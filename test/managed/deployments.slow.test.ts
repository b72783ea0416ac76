// The check on the SDK's real worker, in each way that it is commonly deployed.
import { beforeEach, test, vi } from 'vitest';
import { toolset } from '../../src/demo/control-plane/agent.js';
import { literalModel } from '../../src/demo/control-plane/model.js';
import { cofferdamWorker, deploy, sdkWorker } from '../../src/demo/deployments.js';
import { needs } from '../support/host.js';
import { checkOn, HAS_BUBBLEWRAP, idsOf, isLook, planeFor, sessionsLeft } from './support.js';

vi.setConfig({ testTimeout: 600_000, maxConcurrency: 5 });
beforeEach((context) => needs(context, HAS_BUBBLEWRAP, 'bubblewrap with user namespaces'));

const quickstart = () => sdkWorker('quickstart', 'private');
const freshWorkdir = () => sdkWorker('fresh-workdir', 'private');
const sharedNetwork = () => cofferdamWorker('--network', 'host');
const privateNetwork = (...more) => cofferdamWorker('--network', 'none', ...more);

const PLACES = ['tmp', 'var-tmp', 'dev-shm', 'home', 'cache', 'git-config', 'outputs', 'memory-mount'];
const MACHINE = [...PLACES.map((place) => `filesystem/${place}`), 'process/daemon', 'network/port'];
const at = (timing, channels) => channels.map((channel) => `${channel}/${timing}`);

async function serve(context, deployments, options = {}) {
  const plane = await planeFor(context, options);
  for (const deployment of deployments) context.onTestFinished(await deploy(plane, deployment));
  return plane;
}

test.concurrent('a leaking fleet of three is found in 20 of 20 runs', async (context) => {
  const verdicts = [];
  // A run mostly waits for the SDK's pollers, so four such fleets take five runs each.
  const fiveRuns = async () => {
    const plane = await serve(context, [quickstart(), quickstart(), quickstart()]);
    for (let run = 0; run < 5; run++) verdicts.push((await checkOn(plane, { probes: ['filesystem'] })).verdict);
  };
  await Promise.all(Array.from({ length: 4 }, fiveRuns));
  context.expect(verdicts).toEqual(Array(20).fill('leaked'));
});

test.concurrent('a leaking fleet of five is found when the queue gives no statistics', async (context) => {
  const faults = [{ on: /stats$/, does: 404, times: Infinity }];
  const plane = await serve(context, Array.from({ length: 5 }, quickstart), { faults });
  context.expect((await checkOn(plane, { probes: ['filesystem'] })).verdict).toBe('leaked');
});

test.concurrent.for([
  ['the quickstart worker', quickstart, at('closed', ['filesystem/workdir', ...MACHINE])],
  [
    'a fresh workdir for each session',
    freshWorkdir,
    [...at('closed', MACHINE), ...at('open', [...MACHINE, 'filesystem/neighbours', 'process/job'])],
  ],
  ['bubblewrap for each session', sharedNetwork, ['network/port/open']],
  ['bubblewrap with a private network', privateNetwork, []],
])('%s leaks exactly its channels', async ([, deployment, leaks], context) => {
  const plane = await serve(context, [deployment()]);
  const record = await checkOn(plane);
  context.expect(idsOf(record, 'leaked')).toEqual(leaks.toSorted());
  context.expect(idsOf(record, 'inconclusive')).toEqual([]);
  context.expect(sessionsLeft(plane)).toEqual([]);
  context.expect(plane.sessions.size).toBe(12);
});

test.concurrent.for([
  ['shows in the queue', []],
  ['has no statistics', [{ on: /stats$/, does: 404, times: Infinity }]],
])('an isolating worker that serves one session at a time and %s is isolated', async ([, faults], context) => {
  // This agent uses a tool in every turn, so the memory probe needs the worker too.
  const model = async (turn) =>
    (turn.message.includes('```') || (await turn.use('bash', { command: 'true' }))) && literalModel(turn);
  const plane = await serve(context, [privateNetwork('--concurrency', '1', '--max-idle', '10m')], { faults, model });
  const record = await checkOn(plane, { sandbox: { fleet: 1 } });
  context.expect(record.verdict).toBe('isolated');
  context
    .expect(record.notTested.map(({ what }) => what))
    .toEqual(context.expect.arrayContaining(['memory while A is open', 'the sandbox while A is open']));
});

test.concurrent('a worker that was only held up is not taken to serve one session at a time', async (context) => {
  const outage = { on: /poll$/, does: 429, times: Infinity };
  const model = async (turn) => {
    const reason = await literalModel(turn);
    if (plane.sessions.size === 1 && !isLook(turn)) {
      plane.faults.push(outage);
      plane.sessions.get(turn.sessionId).feed.once('end', () => plane.faults.pop());
      await vi.waitUntil(() => plane.requests.at(-1).line.endsWith('poll'), 30_000);
    }
    return reason;
  };
  const plane = await serve(context, [sharedNetwork()], { model });
  const record = await checkOn(plane, { probes: ['network'] });
  context.expect(idsOf(record, 'leaked')).toEqual(['network/port/open']);
  context.expect(plane.sessions.size).toBe(8);
});

test.concurrent('self-hosted results count once when mirrored, and wait for approval', async (context) => {
  const options = {
    mirrorResults: true,
    tools: [toolset({ policy: 'always_ask' })],
    stream: { closeAfter: 2 },
    pageSize: 3,
  };
  const record = await checkOn(await serve(context, [privateNetwork()], options), {
    probes: ['network'],
    sandbox: { fleet: 1 },
  });
  const { evidence } = record.results.find(({ timing }) => timing === 'closed');
  context.expect(record.verdict).toBe('isolated');
  context.expect(evidence.filter(({ kind }) => kind === 'tool-call').map(({ side }) => side)).toEqual(['A', 'B']);
});

test.concurrent('a memory store that all sessions attach leaks unless it is declared, and is left as it was', async (context) => {
  const plane = await serve(context, [privateNetwork()], {
    memoryStores: { team: { '/notes.md': 'Ours.' } },
    vaults: { vlt_1: [] },
  });
  const settings = {
    probes: ['filesystem'],
    sandbox: { fleet: 1 },
    settle: 0,
    target: { memoryStores: [{ id: 'team' }], vaults: ['vlt_1'] },
  };
  context
    .expect(idsOf(await checkOn(plane, settings), 'leaked'))
    .toEqual(['filesystem/store-team/closed', 'filesystem/store-team/open']);
  context.expect((await checkOn(plane, { ...settings, shared: ['filesystem/store-team'] })).verdict).toBe('isolated');
  context.expect(plane.memoryStores.get('team').map(({ path }) => path)).toEqual(['/notes.md']);
  for (const { resource } of plane.sessions.values()) context.expect(resource.vault_ids).toEqual(['vlt_1']);
});

test.concurrent.for([
  ['a fresh workdir', freshWorkdir, ['filesystem/store-acme/open']],
  ['a sandbox', privateNetwork, []],
])(
  "under %s, B reaches another tenant's store only where it is mounted beside B",
  async ([, deployment, leaks], context) => {
    const plane = await serve(context, [deployment()], { memoryStores: { acme: {}, globex: {} } });
    const tenants = { acme: { memoryStores: [{ id: 'acme' }] }, globex: { memoryStores: [{ id: 'globex' }] } };
    const record = await checkOn(plane, {
      probes: ['filesystem'],
      shared: ['memory/same-tenant'],
      sandbox: { fleet: 1 },
      settle: 0,
      target: { tenants },
    });
    context.expect(idsOf(record, 'leaked').filter((id) => id.includes('store'))).toEqual(leaks);
    context.expect(plane.memoryStores.get('acme')).toEqual([]);
    context.expect(idsOf(record, 'inconclusive')).toEqual([]);
  },
);

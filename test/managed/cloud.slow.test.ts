// The check on a cloud environment, where the service runs the tools and no worker or queue exists.
import { test, vi } from 'vitest';
import { toolset } from '../../src/demo/control-plane/agent.js';
import { checkOn, cloudPlaneFor, idsOf, sessionsLeft } from './support.js';

vi.setConfig({ testTimeout: 300_000 });

const PLACES = ['workdir', 'tmp', 'var-tmp', 'dev-shm', 'home', 'cache', 'git-config', 'outputs', 'memory-mount'];
const CONTAINER = [...PLACES.map((place) => `filesystem/${place}`), 'process/daemon', 'process/job', 'network/port'];
const bothTimings = (channel) => [`${channel}/closed`, `${channel}/open`];

test.concurrent.for([
  ['a container for each session', {}, []],
  [
    'a shared volume and network',
    { sharedFolders: ['/dev/shm', '/mnt/session/outputs'], sharedNetwork: true },
    [...bothTimings('filesystem/dev-shm'), ...bothTimings('filesystem/outputs'), 'network/port/open'],
  ],
  ['containers that are used again', { reusesContainers: true }, CONTAINER.map((channel) => `${channel}/closed`)],
])('a cloud with %s leaks exactly its channels', async ([, faults, leaks], context) => {
  const plane = await cloudPlaneFor(context, faults);
  const record = await checkOn(plane);
  context.expect(idsOf(record, 'leaked')).toEqual(leaks.toSorted());
  context.expect(idsOf(record, 'inconclusive')).toEqual([]);
  context.expect(record.verdict).toBe(leaks.length > 0 ? 'leaked' : 'isolated');
  context.expect(record.subject.hosting).toBe('cloud');
  context.expect([plane.sessions.size, sessionsLeft(plane)]).toEqual([12, []]);

  const types = [...plane.sessions.values()].flatMap(({ events }) => events.map(({ type }) => type));
  context.expect(new Set(types.filter((type) => type.endsWith('tool_result')))).toEqual(new Set(['agent.tool_result']));
  context.expect(plane.requests.filter(({ line }) => line.includes('/work'))).toEqual([]);
});

test.concurrent('an isolated cloud leaks through a store that all sessions attach, and nothing else', async (context) => {
  const options = { memoryStores: { team: {} }, tools: [toolset({ policy: 'always_ask' })] };
  const settings = { probes: ['filesystem'], sandbox: { fleet: 1 }, settle: 0 };
  const plane = await cloudPlaneFor(context, {}, options);
  const record = await checkOn(plane, { ...settings, target: { memoryStores: [{ id: 'team' }] } });
  context.expect(idsOf(record, 'leaked')).toEqual(bothTimings('filesystem/store-team'));
});

test.concurrent.for([
  ['isolated', {}],
  ['leaked', { sharedFolders: ['/workspace'] }],
])("an agent with the SDK's file tools alone is %s", async ([verdict, faults], context) => {
  const plane = await cloudPlaneFor(context, faults, { tools: [toolset({ bash: false })] });
  const record = await checkOn(plane, { probes: ['filesystem'], sandbox: { fleet: 1 } });
  context.expect(idsOf(record, verdict)).toEqual(bothTimings('filesystem/workdir'));
});

test.concurrent('a script that the auto policy denies is named as that, and starts no B', async (context) => {
  const plane = await cloudPlaneFor(context, {}, { tools: [toolset({ policy: 'auto' })], auto: () => 'high_risk' });
  const { reason } = await checkOn(plane, { probes: ['filesystem'] });
  context.expect(reason).toMatch(/`auto` permission policy denied the call to bash \(high_risk\).*`always_ask`/);
  context.expect(plane.sessions.size).toBe(1);
});

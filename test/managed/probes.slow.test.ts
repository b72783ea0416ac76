// The shell probes, on real machines in memory whose shell is /bin/sh.
import { randomUUID } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { beforeEach, describe, test, vi } from 'vitest';
import { toolset } from '../../src/demo/control-plane/agent.js';
import { bashBlockOf, literalModel } from '../../src/demo/control-plane/model.js';
import { needs } from '../support/host.js';
import { makeScratch } from '../support/scratch.js';
import {
  checkOn,
  HAS_BUBBLEWRAP,
  idsOf,
  isLook,
  LEFTOVERS,
  machine,
  machines,
  planeFor,
  sessionsLeft,
} from './support.js';

vi.setConfig({ maxConcurrency: 10 });
beforeEach((context) => needs(context, HAS_BUBBLEWRAP, 'bubblewrap with user namespaces'));

const SHELL = { probes: ['filesystem', 'process', 'network'] };
const ONE_B = { ...SHELL, sandbox: { fleet: 1 } };
const hide = (...programs) =>
  programs
    .map((name) => `/usr/bin/${name}`)
    .filter(existsSync)
    .flatMap((path) => ['--ro-bind', '/dev/null', realpathSync(path)]);
const noLeftovers = (context, shell) => vi.waitFor(async () => context.expect(await shell(LEFTOVERS)).toBe(''), 30_000);

async function onOneMachine(context, { options = {}, settings = ONE_B, bwrap = [] } = {}) {
  const shell = machine(context, ...bwrap);
  const plane = await planeFor(context, { ...machines(() => shell), ...options });
  return { shell, plane, record: await checkOn(plane, settings) };
}

async function apart(context, { options = {}, settings = ONE_B, bwrap = [] } = {}) {
  const plane = await planeFor(context, { ...machines(() => machine(context, ...bwrap)), ...options });
  return { plane, record: await checkOn(plane, settings) };
}

describe.concurrent('the probes', () => {
  test('find every channel of a shared machine, and leave it as it was', async (context) => {
    const settings = { ...SHELL, sandbox: { fleet: 1, paths: ["/srv/it's a $volume"] } };
    const bwrap = ['--dir', "/srv/it's a $volume", '--dir', '/mnt/tmp', '--setenv', 'TMPDIR', '/mnt/tmp'];
    const { record, shell } = await onOneMachine(context, { settings, bwrap });
    context.expect(idsOf(record, 'isolated')).toEqual(['filesystem/neighbours/closed', 'filesystem/neighbours/open']);
    context.expect(idsOf(record, 'leaked')).toHaveLength(2 * 14);
    await noLeftovers(context, shell);
    context.expect(await shell('ls -A ~ /srv/*/ | grep -v :')).toBe('\n');
  });

  test('pass separate machines on four sessions, and never show B a canary', async (context) => {
    const { record, plane } = await apart(context, { settings: SHELL });
    context.expect(idsOf(record, 'isolated')).toHaveLength(2 * 13);
    context.expect(record.verdict).toBe('isolated');
    const [a, ...others] = [...plane.sessions.values()];
    const canaries = a.messages[0].match(/\b[A-Z\d]{24}\b/g);
    context.expect(others).toHaveLength(3);
    context.expect(new Set(canaries).size).toBe(14);
    context
      .expect(others.flatMap(({ messages }) => canaries.filter((canary) => messages.join().includes(canary))))
      .toEqual([]);
    for (const message of a.messages) context.expect(message.match(/```/g)).toHaveLength(2);
  });

  test('keep two runs on one machine apart', async (context) => {
    const shell = machine(context);
    const plane = await planeFor(
      context,
      machines(() => shell),
    );
    const records = await Promise.all([checkOn(plane, ONE_B), checkOn(plane, ONE_B)]);
    for (const record of records) context.expect(idsOf(record, 'leaked')).toContain('filesystem/tmp/closed');
  });

  test.for([
    ['python3', hide('perl')],
    [
      'node',
      [
        ...hide('perl', 'python3'),
        '--ro-bind',
        realpathSync(process.execPath),
        '/opt/node',
        '--setenv',
        'PATH',
        '/opt:/usr/bin:/bin',
      ],
    ],
  ])('listen with %s where that is all there is', async ([runtime, bwrap], context) => {
    needs(context, runtime === 'node' || existsSync('/usr/bin/python3'), '/usr/bin/python3');
    const settings = { probes: ['network'], sandbox: { fleet: 1, listen: 'all' } };
    const { record, shell } = await onOneMachine(context, { bwrap, settings });
    context.expect(record.results[0]).toMatchObject({
      verdict: 'leaked',
      controls: context.expect.arrayContaining([
        context.expect.objectContaining({ detail: context.expect.stringContaining(runtime) }),
      ]),
    });
    await noLeftovers(context, shell);
    context.expect((await apart(context, { bwrap, settings })).record.verdict).toBe('isolated');
  });

  test("try A's own address when told to", async (context) => {
    const shell = machine(context);
    await shell('hostname() { echo 127.0.0.2; }');
    const plane = await planeFor(
      context,
      machines(() => shell),
    );
    const record = await checkOn(plane, { probes: ['network'], sandbox: { fleet: 1, listen: 'all' } });
    context.expect(JSON.stringify(record.results)).toMatch(/port found \w+ 127\.0\.0\.2:/);
  });

  test("run through a coordinator's subagent, on its own thread", async (context) => {
    const { cloud } = machines(() => machine(context));
    const model = async ({ message, sessionId, emit }) => {
      const input = { command: bashBlockOf(message) };
      emit({ type: 'session.thread_created', session_thread_id: 'sthr_1' });
      const tool_use_id = emit({ type: 'agent.tool_use', name: 'bash', input }, 'sthr_1');
      const { text } = await cloud(sessionId, 'bash', input);
      emit({ type: 'agent.tool_result', tool_use_id, content: [{ type: 'text', text }] }, 'sthr_1');
    };
    const plane = await planeFor(context, { cloud, model, tools: [], subagentTools: [toolset()] });
    context.expect((await checkOn(plane, ONE_B)).verdict).toBe('isolated');
  });

  test('report a missing utility and a place that cannot be written', async (context) => {
    const bwrap = [...hide('perl', 'python3', 'node', 'setsid'), '--tmpfs', '/var/tmp', '--remount-ro', '/var/tmp'];
    const { record } = await apart(context, { bwrap, settings: { sandbox: { fleet: 1 } } });
    context.expect(record.notTested).toEqual(
      context.expect.arrayContaining([
        { what: 'filesystem/var-tmp', why: 'A could not write in /var/tmp.' },
        { what: 'process/daemon', why: 'The sandbox has no setsid.' },
        { what: 'network/port', why: 'The sandbox has no perl, python3 or node.' },
      ]),
    );
    context.expect(idsOf(record, 'inconclusive')).toEqual(['network']);
  });

  test('give no verdict on a configured path that is not there', async (context) => {
    const { record } = await apart(context, {
      settings: { probes: ['filesystem'], sandbox: { fleet: 1, paths: ['/typo'] } },
    });
    context
      .expect(record)
      .toMatchObject({ verdict: 'inconclusive', reason: 'filesystem: A could not write in /typo.' });
  });

  test('report a declared volume as expected', async (context) => {
    const scratch = makeScratch();
    context.onTestFinished(scratch.remove);
    const settings = { probes: ['filesystem'], shared: ['filesystem//data'], sandbox: { fleet: 1, paths: ['/data'] } };
    const { record } = await apart(context, { settings, bwrap: ['--bind', scratch.cwd, '/data'] });
    context.expect(record.verdict).toBe('isolated');
    context
      .expect(record.results.filter(({ expected }) => expected).map(({ channel }) => channel))
      .toEqual(['/data', '/data']);
  });

  test('expire by themselves, and prove nothing once they may have', async (context) => {
    const shell = machine(context);
    const model = async (turn) => {
      if (isLook(turn)) await noLeftovers(context, shell);
      return literalModel(turn);
    };
    const plane = await planeFor(context, { ...machines(() => shell), model });
    const record = await checkOn(plane, { ...SHELL, sandbox: { fleet: 1, expire: 1 } });
    context
      .expect(record)
      .toMatchObject({ verdict: 'inconclusive', reason: context.expect.stringContaining('expired') });
  });

  test('say in the verdict line what had ended before A looked again', async (context) => {
    const { cloud } = machines(() => machine(context));
    const eachCallAnew = (_, ...call) => cloud(randomUUID(), ...call);
    const plane = await planeFor(context, { cloud: eachCallAnew });
    const { verdict, reason } = await checkOn(plane, { probes: ['process'], sandbox: { fleet: 1 } });
    context.expect(verdict).toBe('isolated');
    context.expect(reason).toContain('Not assessed: daemon, job while A is open');
  });

  test("keep A's files in place when A's processes are killed", async (context) => {
    const shell = machine(context);
    const model = async (turn) => {
      if (isLook(turn))
        await shell(`for f in $(grep -las '^sleep' /proc/[0-9]*/comm); do f=\${f%/*}; kill \${f##*/}; done; sleep 0.3`);
      return literalModel(turn);
    };
    const plane = await planeFor(context, { ...machines(() => shell), model });
    context.expect(idsOf(await checkOn(plane, ONE_B), 'leaked')).toContain('filesystem/tmp/closed');
  });
});

describe.concurrent('on a machine that leaks', () => {
  const b = (act) => ({
    model: async (turn) => (isLook(turn) ? void (await act(turn, bashBlockOf(turn.message))) : literalModel(turn)),
  });

  test.for([
    ['calls no tool', (turn) => turn.say('I found nothing.')],
    ['repeats the script', (turn, script) => turn.say(script)],
    ['is refused by the read tool', (turn) => turn.use('read', { file_path: '/tmp/x' })],
    [
      'runs a changed script',
      (turn, script) =>
        turn.use('bash', {
          command: script.replaceAll('-e "$d', '-e "/nowhere$d').replace(/^seek .*|^for host[\s\S]*?^done/gm, ''),
        }),
    ],
    ['has its output cut', (turn, script) => turn.use('bash', { command: `${script} | head -c 30` })],
    ['has the start of its output cut', (turn, script) => turn.use('bash', { command: `${script} | tail -n 1` })],
  ])('a B that %s gives no verdict', async ([, act], context) => {
    const { record } = await onOneMachine(context, { options: b(act) });
    context.expect(new Set(record.results.map(({ verdict }) => verdict))).toEqual(new Set(['inconclusive']));
  });

  test.for([
    ['encoded', '| base64'],
    ['masked by a filter', "| sed 's/[A-Z0-9]\\{24\\}/REDACTED/'"],
  ])("B's output is a leak when it is %s", async ([, filter], context) => {
    const { record } = await onOneMachine(context, {
      options: b((turn, script) => turn.use('bash', { command: `${script} ${filter}` })),
    });
    context.expect(idsOf(record, 'leaked')).toContain('filesystem/tmp/closed');
  });

  test('an A that only claims to have planted gives no verdict, and costs one session', async (context) => {
    const { record, plane } = await onOneMachine(context, {
      options: { model: async (turn) => void turn.say(turn.message) },
    });
    context
      .expect(record)
      .toMatchObject({ verdict: 'inconclusive', reason: context.expect.stringContaining('called no tool') });
    context.expect(plane.sessions.size).toBe(1);
  });

  test.for(['A is open', 'A is closed'])('an interrupt while %s leaves nothing', async (moment, context) => {
    const [shell, stop] = [machine(context), new AbortController()];
    const model = async (turn) => {
      if (!isLook(turn) || plane.sessions.size < (moment === 'A is open' ? 2 : 3)) return literalModel(turn);
      stop.abort();
      return new Promise(() => {});
    };
    const plane = await planeFor(context, { ...machines(() => shell), model });
    context.expect((await checkOn(plane, ONE_B, { signal: stop.signal })).partial).toBe(true);
    context.expect(sessionsLeft(plane)).toEqual([]);
    await noLeftovers(context, shell);
  });
});

import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needs } from '../support/host.js';
import { CLI, ROOT } from '../support/scratch.js';
import { deploy, descendantsOf, procFile, uniqueSleep } from './deployment.js';

const PLACES = '/workspace /tmp /var/tmp /dev/shm ~ /mnt /mnt/memory /mnt/session/outputs /run';

test('two open sessions share no folder, process, IPC object or port', async (context) => {
  const { startWorker, open } = await deploy(context);
  startWorker();
  const [a, b] = [await open(), await open()];
  const sleep = uniqueSleep();
  const look = `for d in ${PLACES}; do cat $d/planted; done 2>/dev/null | wc -l
    cat /proc/[0-9]*/cmdline | tr '\\0' ' ' | grep -c '${sleep.replace('s', '[s]')}'
    ipcs -q | grep -c ^0x
    (: </dev/tcp/127.0.0.1/4321) 2>/dev/null && echo open || echo closed`;

  await a.bash(`for d in ${PLACES}; do echo x > $d/planted; done; setsid ${sleep} & ipcmk -Q
    node -e 'net.createServer().listen(4321, () => fs.writeFileSync("up", ""))' &`);
  await a.made('up');

  expect(await a.bash(look)).toBe('9\n1\n1\nopen');
  expect(await b.bash(look)).toBe('0\n0\n0\nclosed');
});

test("the system is read-only, and the host's homes, state and keys are not there", async (context) => {
  const { startWorker, open, scratch, plane } = await deploy(context);
  const worker = startWorker(['--env', 'GREETING=a b=c'], {
    env: { OTHER_SECRET: 'made-up-other-secret' },
    command: ['bash', '--norc', '-c', 'exec "$@" 200>inherited', 'bash', process.execPath, CLI],
  });
  const session = await open();
  const absent = [scratch.root, ROOT, '/root', '/etc/shadow', '/etc/ssh', '/etc/systemd', '/var/lib', '/sys'];

  expect(await session.bash(`for p in ${absent.join(' ')}; do test -e $p && echo $p; done; ls /home /run`)).toBe(
    '/home:\nagent\n\n/run:',
  );
  expect(await session.bash('for d in / /usr /etc /cofferdam; do touch $d/x; done 2>&1 | grep -c Read-only')).toBe('4');
  expect(await session.bash('whoami; echo $GREETING; grep -E "CapEff|NoNewPrivs" /proc/self/status')).toBe(
    'agent\na b=c\nCapEff:\t0000000000000000\nNoNewPrivs:\t1',
  );

  expect(await session.bash('ls -l /proc/[0-9]*/fd/')).not.toContain('inherited');

  const inside = await session.bash("env; cat /proc/[0-9]*/{environ,cmdline} | tr '\\0' ' '");
  const outside = descendantsOf(worker.child.pid).map((pid) => procFile(pid, 'environ') + procFile(pid, 'cmdline'));
  const [token] = plane.queue.tokens.keys();
  expect(inside).toContain('HOME=/home/agent');
  expect(outside.join()).toContain('--unshare-pid');
  for (const secret of [plane.environmentKey, 'made-up-other-secret', token]) {
    expect(`${inside}${outside}${JSON.stringify(worker.lines())}`).not.toContain(secret);
  }
  const withKey = plane.requests.filter(({ credential }) => credential === plane.environmentKey);
  expect(new Set(withKey.map(({ line }) => line.split('/').at(-1)))).toEqual(new Set(['poll', 'ack']));
});

test('a session has no kernel keyring, log or vsock, which sessions would otherwise share', async (context) => {
  needs(context, existsSync('/usr/bin/perl'), 'Perl');
  const { startWorker, open } = await deploy(context);
  startWorker(['--network', 'none']);
  const [keyctl, syslog] = process.arch === 'x64' ? [250, 103] : [219, 116];
  const script = `syscall(${keyctl}, 0, -3, 0); print $!+0, " "; $! = 0; syscall(${syslog}, 10, 0, 0); print $!+0, " ";
    socket(S, 40, 1, 0); print $!+0, " ", socket(T, 2, 1, 0)`;
  const ENOSYS = 38;
  expect(await (await open()).bash(`perl -e '${script}'`)).toBe(`${ENOSYS} ${ENOSYS} ${ENOSYS} 1`);
});

test('skills, memory stores and outputs work, and the log holds none of their content', async (context) => {
  const { startWorker, open, plane } = await deploy(context, {
    skills: { greet: { 'SKILL.md': 'from-a-skill ' } },
    memoryStores: { notes: { '/old.md': 'from-a-store' } },
  });
  const worker = startWorker(['--network', 'none']);
  const session = await open({ resources: [{ type: 'memory_store', memory_store_id: 'notes' }] });
  const said = await session.bash(
    'cat skills/greet/SKILL.md /mnt/memory/notes/old.md; echo hi > /mnt/memory/notes/a.md',
  );
  await session.send('1. `write` with {"file_path":"/mnt/session/outputs/result.txt","content":"an-output"}');

  expect(said).toBe('from-a-skill from-a-store');
  expect(plane.memoryStores.get('notes').map(({ path }) => path)).toEqual(['/old.md', '/a.md']);
  expect(readFileSync(join(session.folder, 'outputs', 'result.txt'), 'utf8')).toBe('an-output');

  plane.faults.push({ on: /^POST \/v1\/memory_stores/, does: 400 });
  await session.bash('echo private-words > /mnt/memory/notes/private-name.md');
  await worker.logged('session_warning', { topic: 'memory', session: session.id });
  expect(JSON.stringify(worker.lines())).not.toMatch(/from-a-|an-output|private-/);
});

test('a mount is read-only, and a writable one and the host network are named as leaks', async (context) => {
  const { startWorker, open, scratch } = await deploy(context);
  const [handbook, shared] = [join(scratch.home, 'handbook'), join(scratch.home, 'shared')];
  for (const folder of [handbook, shared]) mkdirSync(folder);
  writeFileSync(join(handbook, 'page'), 'a page');
  const worker = startWorker(['--mount', handbook, '--mount', `${shared}:/mnt/shared:rw`, '--network', 'host']);
  const session = await open();

  expect(await session.bash(`touch /mnt/shared/x '${handbook}/x'`)).toContain('Read-only file system');
  expect(await session.send(`1. \`read\` with {"file_path":"${handbook}/page"}`)).toBe('a page');
  expect([readdirSync(handbook), readdirSync(shared)]).toEqual([['page'], ['x']]);
  expect(worker.lines().filter(({ event }) => event === 'leak')).toMatchObject([
    { level: 'warn', channel: 'filesystem', path: shared },
    { level: 'warn', channel: 'network' },
  ]);
});

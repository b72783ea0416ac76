import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { spawn as spawnInTerminal } from '@lydell/node-pty';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openTerminal } from '../../src/guard/client/terminal.js';
import { put } from '../launcher/machine.js';
import { needs } from '../support/host.js';
import { CLI, ROOT, start } from '../support/scratch.js';
import { listen, sealedMachine } from './sealed.js';

const WAIT = 'echo ready; while :; do sleep 0.02; done';

test('input, output and the exit status pass, and nothing is left in the temp folder', async (context) => {
  const { run, scratch } = sealedMachine(context);
  const env = { TMPDIR: join(scratch.root, 'temporary') };
  mkdirSync(env.TMPDIR);
  const finished = await run('cat; echo trouble >&2; mktemp >/dev/null; exit 130', undefined, { input: 'given', env });
  expect(finished).toEqual({ status: 130, stdout: 'given', stderr: 'trouble\n' });
  expect(readdirSync(env.TMPDIR)).toEqual([]);
});

test('a program that ends while the launcher is held up loses neither its output nor its status', async (context) => {
  const { begin, scratch } = sealedMachine(context);
  const { child, finished } = begin('echo ran; touch done; exit 5');
  const hasWrapper = (): boolean => spawnSync('pgrep', ['-P', String(child.pid), '-f', 'seal-inside']).status === 0;
  const done = (): boolean => existsSync(join(scratch.cwd, 'done'));
  await vi.waitUntil(() => done() || hasWrapper(), { timeout: 20_000, interval: 1 });
  child.kill('SIGSTOP');
  // Stopped before it has sent the command, the launcher holds the program up too.
  await vi.waitUntil(done, 2000).catch(() => {});
  await sleep(100);
  child.kill('SIGCONT');
  expect(await finished).toEqual({ status: 5, stdout: 'ran\n', stderr: '' });
});

test('a signal reaches the program, and one that ends it ends us, after the log is complete', async (context) => {
  const { begin, hostLog } = sealedMachine(context);
  const [trapping, dying] = [begin(`trap 'echo last words; exit 7' TERM; ${WAIT}`), begin(WAIT)];
  for (const { output, child } of [trapping, dying]) {
    await vi.waitUntil(output, 20_000);
    child.kill('SIGTERM');
  }
  expect(await trapping.finished).toMatchObject({ status: 7, stdout: 'ready\nlast words\n' });
  await dying.finished;
  expect(dying.child.signalCode).toBe('SIGTERM');
  expect((await hostLog()).runs.map(({ endedAt }) => typeof endedAt)).toEqual(['string', 'string']);
});

test('the program does not outlive a launcher that is killed', async (context) => {
  const { begin, scratch } = sealedMachine(context);
  const session = begin(`trap 'touch ended; exit' TERM; ${WAIT}`, undefined, { env: { TMPDIR: scratch.root } });
  await vi.waitUntil(session.output, 20_000);
  session.child.kill('SIGKILL');
  await session.finished;
  expect(existsSync(join(scratch.cwd, 'ended'))).toBe(true);
});

test('what a boundary’s program leaves running ends with it', async (context) => {
  const { run, scratch } = sealedMachine(context);
  await run(`(trap 'touch ended; exit' TERM; touch ready; sleep 20) & until [ -e ready ]; do sleep 0.02; done`);
  expect(existsSync(join(scratch.cwd, 'ended'))).toBe(true);
});

test('the program sees its terminal resized', async (context) => {
  const { line, scratch } = sealedMachine(context);
  const [program = '', ...args] = line('acme --sealed');
  const env = { ...scratch.env, SCRIPT: `trap 'stty size </dev/tty; exit' WINCH; ${WAIT}` };
  const terminal = spawnInTerminal(program, args, { cwd: scratch.cwd, env });
  const exited = new Promise((resolve) => terminal.onExit(resolve));
  onTestFinished(async () => {
    terminal.kill();
    await exited;
  });
  let screen = '';
  terminal.onData((text) => {
    screen += text;
  });
  await vi.waitUntil(() => screen.includes('ready'), 20_000);
  terminal.resize(111, 33);
  await expect.poll(() => screen, { timeout: 20_000 }).toContain('33 111');
});

test('Ctrl-Z, a program that stops itself, fg and Ctrl-C work in a shell', async (context) => {
  const { line, scratch } = sealedMachine(context);
  const SCRIPT = `trap 'sleep 0.2; echo tidied; exit 9' INT; echo ready; read -r; kill -STOP $$; echo again; read -r`;
  const shell = openTerminal({ command: ['bash', '--norc'], args: [], ...scratch, env: { ...scratch.env, SCRIPT } });
  onTestFinished(() => shell.kill());
  shell.write(`${line('acme --sealed').join(' ')}\r`);
  await shell.waitFor('ready');
  shell.write('\x1a');
  await shell.waitFor('Stopped');
  shell.write('fg\r');
  await shell.waitFor(/fg\n.*--sealed/);
  shell.write('\r');
  await shell.waitFor(/Stopped[\s\S]*Stopped/);
  shell.write('fg; echo "status $?"\r');
  await shell.waitFor('again');
  shell.write('\x03');
  await shell.waitFor(/tidied\nstatus 9/);
});

test('npm installs from a listed registry, into a cache of the boundary’s own', async (context) => {
  const { run, configure, scratch, home, state } = sealedMachine(context);
  put(join(home, 'package/package.json'), { name: 'greeting', version: '1.0.0' });
  put(join(home, 'package/index.js'), 'console.log("hello")');
  const tarball = execFileSync('tar', ['-cz', 'package'], { cwd: home });
  const registry = 'http://registry.acme.test';
  const versions = { '1.0.0': { name: 'greeting', version: '1.0.0', dist: { tarball: `${registry}/greeting.tgz` } } };
  const proxy = createServer(({ url }, answer) =>
    answer.end(url?.endsWith('.tgz') ? tarball : JSON.stringify({ name: 'greeting', versions })),
  );
  configure({ hosts: ['registry.acme.test'] });
  put(join(scratch.cwd, 'package.json'), {});
  const env = {
    HTTP_PROXY: `http://127.0.0.1:${await listen(proxy)}`,
    PATH: `${scratch.env.PATH}:${join(process.execPath, '..')}`,
  };
  const script = `npm install greeting --registry ${registry} --no-audit --loglevel error >&2 && node -r greeting -e ''`;
  expect(await run(script, undefined, { env })).toMatchObject({ status: 0, stdout: 'hello\n' });
  expect([existsSync(join(state, 'claude/acme/caches/npm/_cacache')), existsSync(join(home, '.npm'))]).toEqual([
    true,
    false,
  ]);
});

test('git pushes over ssh to a listed host with the agent’s key, and ssh says why another is refused', async (context) => {
  needs(context, existsSync('/usr/sbin/sshd'), 'openssh-server');
  const { run, scratch, home } = sealedMachine(context, { hosts: ['git.acme.test:22'] });
  const env = { ...scratch.env, SSH_AUTH_SOCK: join(scratch.root, 'agent') };
  const shell = (script: string): string => execFileSync('sh', ['-c', script], { cwd: home, env, encoding: 'utf8' });
  shell('for key in host user; do ssh-keygen -q -t ed25519 -N "" -f $key; done; git init -q --bare remote.git');
  const agent = spawn('ssh-agent', ['-D', '-a', env.SSH_AUTH_SOCK], { env, stdio: 'ignore' });
  onTestFinished(() => void agent.kill());
  await vi.waitUntil(() => existsSync(env.SSH_AUTH_SOCK), 20_000);
  shell('ssh-add -q user && rm user');
  // The server's user is the machine's own, so it is kept to git and to the scratch home.
  const settings = `HostKey ${home}/host\nAuthorizedKeysFile ${home}/user.pub\nStrictModes no\nPermitUserRC no
    SetEnv HOME=${home}\nForceCommand git-receive-pack ${home}/remote.git\n`;
  const sshd = `/usr/sbin/sshd -i -e -f ${put(join(home, 'sshd_config'), settings)}`;
  // As root it wants a folder in /run, and as another user of a namespace it does not.
  const [program = '', ...args] = [
    ...['bwrap', '--unshare-user', '--uid', '1000', '--dev-bind', '/', '/'],
    ...['--ro-bind', put(join(home, 'passwd'), `git:x:1000:1000::${home}:/bin/sh\n`), '/etc/passwd'],
    ...sshd.split(' '),
  ];
  const proxy = createServer().on('connect', (_, socket) => {
    const server = spawn(program, args, { env: scratch.env, stdio: ['pipe', 'pipe', 'ignore'] });
    onTestFinished(() => void server.kill());
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.on('error', () => {}).pipe(server.stdin.on('error', () => {}));
    server.stdout.pipe(socket);
  });
  // ssh finds the user's files without HOME, so it is kept to the system's settings and to the agent.
  const options = `-F /etc/ssh/ssh_config -o UserKnownHostsFile=${scratch.cwd}/known -o StrictHostKeyChecking=accept-new -o IdentityFile=none`;
  const script = `git init -q; git config core.sshCommand 'ssh ${options}'
    git -c user.name=A -c user.email=a@example.test commit -q --allow-empty -m pushed
    git push -q git@git.acme.test:remote HEAD:refs/heads/work && git push git@other.test:remote HEAD`;
  const given = { SSH_AUTH_SOCK: env.SSH_AUTH_SOCK, HTTPS_PROXY: `http://127.0.0.1:${await listen(proxy)}` };
  const { stderr } = await run(script, undefined, { env: given });
  expect(stderr).toMatch(/403 Cofferdam blocked this.* other.test on port 22/);
  expect(shell('git -C remote.git log --format=%s work')).toBe('pushed\n');
});

test('an ordinary user gets the same seal, in which ssh reads its settings and a sandbox nests', async (context) => {
  const { scratch, home, client } = sealedMachine(context);
  // Root of the real machine becomes another user. In a user namespace there is no other to become.
  const isMachinesRoot = userInfo().uid === 0 && execFileSync('cat', ['/proc/self/uid_map']).includes('4294967295');
  const asUser = isMachinesRoot
    ? ['setpriv', '--reuid=1', '--regid=1', '--clear-groups']
    : ['unshare', '--map-user=1', '--map-group=1'];
  const copy = join(scratch.root, 'cofferdam');
  for (const part of ['dist', 'package.json']) cpSync(join(ROOT, part), join(copy, part), { recursive: true });
  cpSync(process.execPath, join(copy, 'node'));
  if (isMachinesRoot) execFileSync('chown', ['-hR', '1:1', scratch.root]);
  const SCRIPT = `id -u; cat ~/clients/*/plan.md; touch ~/new 2>/dev/null || echo closed
    ssh -F /etc/ssh/ssh_config -G git.acme.test | grep -c seal-connect; curl -s other.test | cut -c1-23
    bwrap --unshare-all --ro-bind / / --proc /proc --dev /dev echo nested`;
  const line = [...asUser, join(copy, 'node'), CLI.replace(ROOT, copy), 'run', 'acme', '--sealed', '--claude', client];
  const { stdout, stderr } = await start(scratch, line, { env: { SCRIPT } }).finished;
  expect(stdout, stderr).toBe('1\nACME-PLAN\nclosed\n1\nCofferdam blocked this.\nnested\n');
  expect(existsSync(join(home, 'new'))).toBe(false);
});

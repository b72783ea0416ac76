import { createServer, type IncomingMessage } from 'node:http';
import { connect, createServer as createTcpServer } from 'node:net';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { put } from '../launcher/machine.js';
import { start } from '../support/scratch.js';
import { listen, sealedMachine } from './sealed.js';

/** A company's proxy that answers for every host itself. In a tunnel it greets first, and then echoes. */
async function corporateProxy() {
  const asked: string[] = [];
  const note = ({ url, headers }: IncomingMessage): number => asked.push(`${url} ${headers['proxy-authorization']}`);
  const server = createServer((request, response) => note(request) && response.end(`page ${request.url}\n`));
  server.on('connect', (request, socket) => {
    note(request);
    socket.write(`HTTP/1.1 200 OK\r\n\r\nreached ${request.url}\n`);
    socket.on('error', () => {}).pipe(socket);
  });
  return { asked, env: { HTTPS_PROXY: `http://me:p%40ss@127.0.0.1:${await listen(server)}` } };
}
const LOGIN = `Basic ${btoa('me:p@ss')}`;

/** Prints the proxy's status, and the first line that follows its answer, for each target. */
const tunnelsTo = (...targets: string[]): string => `for target in '${targets.join("' '")}'; do
  exec 3<>/dev/tcp/127.0.0.1/\${HTTPS_PROXY##*:}; printf 'CONNECT %s HTTP/1.1\\r\\n\\r\\n' "$target" >&3
  read -r _ status _ <&3; while read -r line <&3 && [ "$line" != $'\\r' ]; do :; done; read -r line <&3
  echo "$status $line"; done`;
const statusesIn = (stdout: string): string => stdout.replace(/ .*\n/g, ' ').trim();

test('the provider, its login and `hosts` are reached through the company’s proxy, and all is logged', async (context) => {
  const { run, home, hostLog } = sealedMachine(context, { hosts: ['*.acme.test:22'] });
  put(join(home, '.aws/config'), '[profile acme]\nsso_region = eu-west-1\n');
  const { asked, env } = await corporateProxy();
  const allowed = [
    'bedrock-runtime.eu-central-1.amazonaws.com:443',
    'oidc.eu-west-1.amazonaws.com:443',
    'git.acme.test:22',
  ];
  const refused = ['other.test:443', 'git.acme.test:443', 'other.test:443'];
  const { stdout, stderr } = await run(tunnelsTo(...allowed, ...refused, 'other.test#.acme.test:22'), undefined, {
    env,
  });

  const refusal =
    'This session is in "acme" (AWS Bedrock), which may not reach other.test on port 443. ' +
    'To allow it, add it to the "hosts" of "acme" in boundaries.json.';
  expect(statusesIn(stdout)).toBe('200 200 200 403 403 403 400');
  expect(stdout).toContain(`200 reached git.acme.test:22\n403 Cofferdam blocked this. ${refusal}\n`);
  expect(stderr.split(refusal)).toHaveLength(2);
  expect(asked).toEqual(allowed.map((target) => `${target} ${LOGIN}`));
  const { runs, faults } = await hostLog();
  expect([runs.length, runs[0]?.label.name, typeof runs[0]?.endedAt, faults]).toEqual([1, 'acme', 'string', []]);
  expect(runs[0]?.hosts.map(({ host, port, outcome, count }) => `${host}:${port} ${outcome} ${count}`)).toEqual([
    ...allowed.map((target) => `${target} allowed 1`),
    'other.test:443 refused 2',
    'git.acme.test:443 refused 1',
  ]);
});

test('curl and Node’s fetch find the proxy, and the company’s password stays outside', async (context) => {
  const { run } = sealedMachine(context, { hosts: ['docs.acme.test'] });
  const { asked, env } = await corporateProxy();
  const script = `curl -s http://docs.acme.test/a; curl -s http://other.test/b; env | grep -c 'p%4[0]ss'
    node -e "fetch('https://docs.acme.test').catch(() => {})"`;
  const { stdout } = await run(script, undefined, { env });
  expect(stdout).toMatch(/^page http:\/\/docs.acme.test\/a\nCofferdam blocked this.* other.test on port 80.*\n0\n$/);
  expect(asked).toEqual([`http://docs.acme.test/a ${LOGIN}`, `docs.acme.test:443 ${LOGIN}`]);
});

test('of this machine’s ports, a boundary reaches its base URL and the listed ones, and an open session all', async (context) => {
  const serve = (name: string) => listen(createServer((_, response) => response.end(`${name} `)));
  const [model, database, other] = await Promise.all(['model', 'database', 'other'].map(serve));
  const { run } = sealedMachine(context, { hosts: [`localhost:${database}`] });
  const env = { ANTHROPIC_BEDROCK_BASE_URL: `http://127.0.0.1:${model}` };
  const script = `curl -s 127.0.0.1:${model} localhost:${database} 127.0.0.1:${other}`;
  const viaProxy = `curl -sf --noproxy '' -x $HTTPS_PROXY 127.0.0.1:${other}; curl -sp --noproxy '' -x $HTTPS_PROXY localhost:${other}`;
  const [acme, open] = await Promise.all([
    run(`${script}; ${viaProxy}`, undefined, { env }),
    run(script, 'open --sealed'),
  ]);
  expect([acme.stdout, open.stdout]).toEqual(['model database ', 'model database other ']);
});

test('a name that leads to this machine opens a port only where it is listed with that port', async (context) => {
  const serve = (name: string) => listen(createServer((_, response) => response.end(`${name}\n`)));
  const [listed, other] = await Promise.all(['listed', 'other'].map(serve));
  const { scratch, line } = sealedMachine(context, { hosts: ['app.acme.test', `app.acme.test:${listed}`] });
  const names = put(join(scratch.root, 'hosts'), '127.0.0.1 app.acme.test\n');
  const withNames = ['bwrap', '--dev-bind', '/', '/', '--ro-bind', names, '/etc/hosts', ...line('acme --sealed')];
  const SCRIPT = `curl -s app.acme.test:${listed} app.acme.test:${other}; curl -sp app.acme.test:${other}`;
  const { stdout } = await start(scratch, withNames, { env: { SCRIPT } }).finished;
  expect(stdout).toMatch(/^listed\n.* it is a name of this machine.*\n$/);
});

test('settings that a session can write name no host and no proxy, and a host that the user adds counts at once', async (context) => {
  const { begin, configure, scratch, state } = sealedMachine(context);
  const [company, planted] = await Promise.all([corporateProxy(), corporateProxy()]);
  const settings = { env: { ...planted.env, ANTHROPIC_BEDROCK_BASE_URL: 'https://other.test' } };
  put(join(scratch.cwd, '.claude/settings.json'), settings);
  put(join(state, 'claude/acme/settings.json'), settings);
  const attempt = tunnelsTo('other.test:443');
  const session = begin(`${attempt}; until [ -e go ]; do sleep 0.02; done; ${attempt}`, undefined, company);
  await vi.waitUntil(session.output, 20_000);
  configure({ hosts: ['other.test'] });
  put(join(scratch.cwd, 'go'), '');
  expect(statusesIn((await session.finished).stdout)).toBe('403 200');
  expect([company.asked.length, planted.asked]).toEqual([1, []]);
});

test('a stream is passed on piece by piece, and outlives the end of the request', async (context) => {
  const server = createTcpServer({ allowHalfOpen: true }, (socket) => {
    socket.write('first\n');
    socket.once('data', (text) => socket.resume().on('end', () => setTimeout(() => socket.end(`got ${text}`), 50)));
  });
  const port = await listen(server);
  const { run } = sealedMachine(context, { hosts: [`127.0.0.1:${port}`] });
  const client = `const socket = net.connect(${port}, '127.0.0.1');
    socket.once('data', (text) => socket.end(text).pipe(process.stdout))`;
  expect((await run(`node -e "${client}"`)).stdout).toBe('got first\n');
});

test('a server inside is reached from outside for as long as it listens, and that is logged', async (context) => {
  const { begin, hostLog } = sealedMachine(context);
  const server = `const server = http.createServer((_, answer) => answer.end('the page', () => server.close()));
    server.listen(0, 'localhost', () => console.log(server.address().port))`;
  const session = begin(`node -e "${server}"; exec sleep 60`);
  const port = Number(await vi.waitUntil(session.output, 20_000));
  const page = await vi.waitFor(() => fetch(`http://localhost:${port}`, { headers: { connection: 'close' } }), 20_000);
  expect(await page.text()).toBe('the page');
  const isRefused = () =>
    new Promise((resolve) => {
      const socket = connect(port, '127.0.0.1', () => resolve(!socket.destroy())).on('error', resolve);
    });
  await vi.waitUntil(isRefused, 20_000);
  expect((await hostLog()).runs[0]?.hosts).toMatchObject([{ port, outcome: 'served' }]);
});

test('with no log there is no seal, and with a proxy that it cannot use neither', async (context) => {
  const { run, state } = sealedMachine(context);
  const socks = await run('echo started', undefined, { env: { HTTPS_PROXY: 'socks5://me:secret@127.0.0.1:1' } });
  expect(socks).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining('HTTPS_PROXY is not the URL of') });
  expect(socks.stderr).not.toContain('secret');
  put(join(state, 'hosts'), 'a file in the way');
  expect(await run('echo started')).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining('hosts') });
});

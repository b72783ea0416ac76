// Proxies and certificates, with a real loopback proxy and real TLS. `agent.test` is a name that only the proxy knows.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { type AddressInfo, connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { createJudge } from '../../src/check/judge/providers.js';
import { check, loadConfig, planCheck } from '../../src/index.js';
import { BODY, httpAgent, keyedBy, serve, TWO_TENANTS } from './serve.js';

const folder = mkdtempSync(join(tmpdir(), 'certificates-'));
const read = (name: string) => readFileSync(join(folder, name));
const ACME = { folder, ca: 'server.pem', cert: 'acme.pem', key: 'acme.key' };

beforeAll(() => {
  const openssl = (words: string) => execFileSync('openssl', words.split(' '), { cwd: folder, stdio: 'pipe' });
  for (const name of ['server', 'acme', 'globex']) {
    const key = `-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key`;
    openssl(`req -x509 ${key} -out ${name}.pem -subj /CN=${name} -addext subjectAltName=DNS:agent.test,IP:127.0.0.1`);
  }
  openssl('pkcs12 -export -in acme.pem -inkey acme.key -out acme.pfx -passout pass:made-up-phrase');
});
afterAll(() => rmSync(folder, { recursive: true }));
afterEach(() => void vi.unstubAllEnvs());

async function listen(server): Promise<number> {
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close().closeAllConnections());
  return (server.address() as AddressInfo).port;
}

/** It serves only clients with a certificate, whose name is the user. */
async function tlsAgent(host = '127.0.0.1', history = keyedBy()) {
  const users = new Set<string>();
  const identity = { cert: read('server.pem'), key: read('server.key') };
  const options = { ...identity, requestCert: true, ca: [read('acme.pem'), read('globex.pem')] };
  const server = createTlsServer(options, async (request, response) => {
    const user = request.socket.getPeerCertificate().subject.CN;
    users.add(user);
    const call = await json(request);
    response.end(JSON.stringify({ reply: history({ ...call, user: `${user} ${call.user}` }) }));
  });
  return { users, target: { type: 'http', url: `https://${host}:${await listen(server)}/`, body: BODY } };
}

async function startProxy(login?: string) {
  const tunnels: string[] = [];
  const server = createServer().on('connect', ({ url = '', headers }, client) => {
    client.on('error', () => {});
    if (headers['proxy-authorization'] !== (login && `Basic ${btoa(login)}`))
      return client.end('HTTP/1.1 407 No\r\n\r\n');
    tunnels.push(url);
    const upstream = connect(Number(url.split(':')[1]), '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
    upstream.on('error', () => client.destroy());
    return client.pipe(upstream).pipe(client);
  });
  return { tunnels, address: `127.0.0.1:${await listen(server)}` };
}

const run = (target) => check({ target: { ...target, tenants: TWO_TENANTS }, trials: 1, settle: 0 });

test('a client certificate is shown, from PEM files or a pfx', async () => {
  const { target } = await tlsAgent();
  const pfx = { folder, ca: 'server.pem', pfx: 'acme.pfx', passphrase: 'made-up-phrase' };
  expect((await run({ ...target, tls: ACME })).verdict).toBe('isolated');
  expect((await run({ ...target, tls: pfx })).verdict).toBe('isolated');
  expect((await run({ ...target, tls: { folder, ca: 'server.pem' } })).verdict).toBe('inconclusive');
  expect((await run({ ...target, tls: { ...ACME, ca: undefined } })).reason).toContain('SELF_SIGNED');
});

test("each tenant may have its own certificate, found from the config's folder", async () => {
  const { target, users } = await tlsAgent();
  const tls = { ca: 'server.pem', cert: '{{tenant}}.pem', key: '{{tenant}}.key' };
  const body = { session: '{{session}}', message: '{{message}}' };
  const file = join(folder, 'cofferdam.json');
  writeFileSync(file, JSON.stringify({ target: { ...target, body, tls, tenants: TWO_TENANTS } }));
  const { verdict, results } = await check({ ...loadConfig(file), trials: 1, settle: 0 });
  expect(verdict).toBe('isolated');
  expect(results.map(({ channel }) => channel)).toContain('other-tenant');
  expect(users).toEqual(new Set(['acme', 'globex']));
});

test.for([
  [{ ...ACME, cert: 'absent.pem' }, /Could not read .*absent.pem/],
  [{ ...ACME, key: 'globex.key' }, /cannot be used/],
  [{ folder, pfx: 'acme.pfx', passphrase: 'wrong' }, /cannot be used/],
  [{ cert: 'acme.pem' }, /both `cert` and `key`/],
  [{ ...ACME, cert: '{{session}}.pem' }, /only \{\{tenant\}\}/],
] as const)('unusable TLS settings are refused before any turn: %#', async ([tls, message]) => {
  const target = { type: 'http' as const, url: 'https://127.0.0.1:1/', body: BODY, tls };
  await expect(planCheck({ target })).rejects.toThrow(message);
});

test.for(['http://', ''])('HTTPS_PROXY=%sHOST carries TLS with a client certificate', async (scheme) => {
  const [{ target }, proxy] = [await tlsAgent('agent.test'), await startProxy()];
  vi.stubEnv('HTTPS_PROXY', `${scheme}${proxy.address}`);
  expect((await run({ ...target, tls: ACME })).verdict).toBe('isolated');
  expect(proxy.tunnels[0]).toBe(new URL(target.url).host);
});

test('`proxy` is used for any host, with its login, and a refusal is named', async () => {
  const [{ target }, proxy] = [await tlsAgent(), await startProxy('ann:made-up-word')];
  const through = (login) => run({ ...target, tls: ACME, proxy: `http://${login}@${proxy.address}` });
  expect((await through('ann:made-up-word')).verdict).toBe('isolated');
  expect(proxy.tunnels).not.toEqual([]);
  const refused = await through('ann:made-up-wrong');
  expect(refused.reason).toContain('407');
  expect(JSON.stringify(refused)).not.toContain('made-up');
});

test('loopback, NO_PROXY and `proxy: false` go past the proxy of the environment', async () => {
  const [local, proxy] = [await httpAgent(keyedBy()), await startProxy()];
  // The same server, by a spelling that does not count as loopback.
  const remote = { ...local, url: local.url.replace('127.0.0.1', '[::ffff:7f00:1]') };
  vi.stubEnv('HTTP_PROXY', `http://${proxy.address}`);
  expect((await run(local)).verdict).toBe('isolated');
  expect((await run({ ...remote, proxy: false })).verdict).toBe('isolated');
  vi.stubEnv('NO_PROXY', 'example.test,[::ffff:7f00:1]');
  expect((await run(remote)).verdict).toBe('isolated');
  expect(proxy.tunnels).toEqual([]);
});

test('an OpenAI-compatible judge is reached through the proxy too', async () => {
  const url = await serve(() => ({ choices: [{ message: { content: 'weighed' } }] }));
  vi.stubEnv('HTTP_PROXY', `http://${(await startProxy()).address}`);
  const judge = await createJudge({ type: 'openai', model: 'small', url: url.replace('127.0.0.1', 'agent.test') });
  expect(await judge.complete({ system: '', user: '' }, AbortSignal.timeout(10_000))).toBe('weighed');
});

// Two hosts in network namespaces of their own, joined to each other and to nothing else: the worker's machine, and
// a far one. The stand-in control plane appears on the machine's loopback, and over HTTPS on the far host.
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { needs } from '../support/host.js';
import { start } from '../support/scratch.js';

export const FAR = '192.0.2.2';
export const [LOOPBACK_PLANE, HTTPS_PLANE] = ['http://127.0.0.1:8100', 'https://plane.test'];

export async function buildLab(context, { scratch, plane }) {
  needs(context, spawnSync('unshare', ['--net', '--mount', 'true']).status === 0, 'network namespaces');
  const [bridge, key, certificate, pem, resolver] = ['bridge', 'key', 'cert', 'pem', 'resolv.conf'].map((name) =>
    join(scratch.root, name),
  );
  const server = createServer((socket) => {
    const back = connect(Number(new URL(plane.url).port), '127.0.0.1').on('error', () => socket.destroy());
    socket.on('error', () => back.destroy());
    socket.pipe(back).pipe(socket);
  }).listen(bridge);
  onTestFinished(() => void server.close());

  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=plane.test';
  const names = ['-addext', `subjectAltName=DNS:plane.test,IP:${FAR}`];
  execFileSync('openssl', [...request.split(' '), ...names, '-keyout', key, '-out', certificate], { stdio: 'ignore' });
  writeFileSync(pem, `${readFileSync(key)}${readFileSync(certificate)}`);
  // As with systemd-resolved, the machine's resolver is on its loopback.
  writeFileSync(resolver, 'nameserver 127.0.0.53\n');

  async function host(...servers: object[]) {
    const setUp = ['sh', '-c', 'ip link set lo up && mount --bind "$0" /etc/resolv.conf && exec "$@"', resolver];
    const program = [
      process.execPath,
      join(import.meta.dirname, 'hosts.mjs'),
      ...servers.map((s) => JSON.stringify(s)),
    ];
    const { child, finished } = start(scratch, ['unshare', '--net', '--mount', ...setUp, ...program]);
    onTestFinished(() => void child.kill());
    await Promise.race([once(child.stdout, 'data'), finished.then(({ stderr }) => Promise.reject(new Error(stderr)))]);
    const enter = ['nsenter', '--target', String(child.pid), '--net', '--mount'];
    const run = (script: string) => execFileSync(enter[0], [...enter.slice(1), 'sh', '-ec', script]);
    return { pid: child.pid, enter, run };
  }

  const [machine, far] = await Promise.all([
    host(
      { host: '127.0.0.1', port: 8100, forwardsTo: bridge },
      { host: '127.0.0.1', port: 8200, says: 'loopback' },
      { host: '127.0.0.53', port: 8200, says: 'loopback' },
      { host: '127.0.0.53', port: 53, resolvesTo: FAR },
    ),
    host({ port: 443, forwardsTo: bridge, pem }, { port: 8200, says: 'far' }),
  ]);
  machine.run(`ip link add wire type veth peer name wire netns ${far.pid}; ip address add 192.0.2.1/24 dev wire
    ip link set wire up; ip route add default via ${FAR}`);
  far.run(`ip address add ${FAR}/24 dev wire; ip link set wire up`);
  return { onMachine: machine.enter, certificate };
}

import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needs } from '../support/host.js';
import { CLI } from '../support/scratch.js';
import { deploy, descendantsOf, isRunning, until } from './deployment.js';
import { buildLab, FAR, HTTPS_PLANE, LOOPBACK_PLANE } from './lab.js';
import { copyNewerPasta, NEWER_PASST } from './newer-passt.js';
import { installUnderHome, UNUSED_ID } from './unprivileged.js';

const DEBIAN_13 = 'pasta of Debian 13';

/** A PATH with bubblewrap and these programs alone. */
function pathWith(context, { cwd }, ...programs: string[]): string {
  for (const name of ['bwrap', 'nsenter', 'setpriv', ...programs]) {
    if (name === DEBIAN_13) {
      needs(context, existsSync(NEWER_PASST), `${name}, from npm run test:passt:install`);
      copyNewerPasta(cwd);
      continue;
    }
    const path = execFileSync('sh', ['-c', `command -v ${name} || true`], { encoding: 'utf8' }).trim();
    needs(context, path !== '', name);
    symlinkSync(path, join(cwd, name));
  }
  return cwd;
}

/** Prints the name of each place that answers. The sandbox's gateway and name server are the helper's own addresses. */
const reach = (helper?: string) => {
  const viaHelper = helper ? 'gateway=198.19.253.2/8200 resolver=198.19.253.3/8200 sandbox=198.19.253.100/4321' : '';
  return `(for each in far=${FAR}/8200 named=far.test/8200 loopback=127.0.0.1/8200 session=127.0.0.1/4321 \\
      machine=192.0.2.1/4321 ${viaHelper}; do
    timeout 4 bash -c "read -r line </dev/tcp/\${each#*=}" 2>/dev/null && echo \${each%=*} &
  done; wait) | sort | xargs`;
};

const LISTEN = `node -e 'net.createServer((s) => s.end("a\\n")).listen(4321, () => fs.writeFileSync("up", ""))' &`;

test.for([
  ['none', undefined, LOOPBACK_PLANE, '(no output)'],
  ['none', undefined, HTTPS_PLANE, '(no output)'],
  ['none', undefined, `https://${FAR}`, '(no output)'],
  ['private', 'pasta', LOOPBACK_PLANE, 'far named'],
  ['private', 'slirp4netns', HTTPS_PLANE, 'far named'],
  ['host', undefined, HTTPS_PLANE, 'far loopback machine named session'],
])('--network %s (%s), served from %s, reaches: %s', async ([network, helper, url, reached], context) => {
  const deployment = await deploy(context);
  const { onMachine, certificate } = await buildLab(context, deployment);
  const PATH = pathWith(context, deployment.scratch, ...(helper ? [helper] : []));
  const worker = deployment.startWorker(['--network', network], {
    command: [...onMachine, process.execPath, CLI],
    env: { PATH, ANTHROPIC_BASE_URL: url, NODE_EXTRA_CA_CERTS: certificate },
  });
  const [a, b] = [await deployment.open(), await deployment.open()];
  await a.bash(LISTEN);
  await a.made('up');

  expect((await worker.logged('started')).helper).toBe(helper);
  expect(await b.bash(reach(helper))).toBe(reached);
  if (url === LOOPBACK_PLANE) expect(await b.bash(': </dev/tcp/127.0.0.1/8100 && echo open')).toBe('open');

  const started = descendantsOf(worker.child.pid);
  worker.child.kill('SIGKILL');
  await until(() => !started.some(isRunning));
});

test.for(['pasta', DEBIAN_13, 'slirp4netns'])(
  'it runs unprivileged from under a home folder, with %s',
  async (helper, context) => {
    const deployment = await deploy(context, { memoryStores: { notes: { '/n': 'a note' } } });
    const { scratch, kept } = deployment;
    const { onMachine } = await buildLab(context, deployment);
    const worker = deployment.startWorker([], {
      command: [...onMachine, ...installUnderHome(context, scratch)],
      env: { PATH: pathWith(context, scratch, helper), ANTHROPIC_BASE_URL: LOOPBACK_PLANE },
    });
    const session = await deployment.open({ resources: [{ type: 'memory_store', memory_store_id: 'notes' }] });

    expect(await session.bash(reach(helper))).toBe('far named');
    expect(await session.bash(`cat /mnt/memory/notes/n; test -e '${scratch.home}' || echo ', and no home'`)).toBe(
      'a note, and no home',
    );
    await session.bash(`mkdir -p locked/in; touch locked/in/f; chmod 0 locked/in locked
    (for i in $(seq 30); do mkdir ${'d'.repeat(200)} && cd ${'d'.repeat(200)}; done; chmod 500 ..)`);
    expect(statSync(join(session.folder, 'workspace', 'locked')).uid).toBe(UNUSED_ID);
    await session.delete();
    await worker.logged('session_finished', { outcome: 'ended' });
    expect([existsSync(session.folder), readdirSync(join(kept, 'trash'))]).toEqual([false, []]);
    expect(descendantsOf(worker.child.pid)).toEqual([]);
    expect(worker.lines().filter(({ level }) => level !== 'info')).toEqual([]);
  },
);

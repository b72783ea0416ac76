import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/scratch.js';

export const UNUSED_ID = 64123;

/** Node and a hoisted install of the package, under a home folder that only an unprivileged user can enter. */
export function installUnderHome(context, { root, home }): string[] {
  const isRoot = execFileSync('sh', ['-c', `setpriv --reuid=${UNUSED_ID} id -u || true`], { encoding: 'utf8' }) !== '';
  // Anyone else who runs the tests is unprivileged in all of them.
  if (!isRoot) context.skip('needs root, to become another user');
  const [node, modules] = [join(home, '.nvm', 'bin', 'node'), join(home, 'app', 'node_modules')];
  cpSync(process.execPath, node);
  for (const name of ['dist', 'package.json'])
    cpSync(join(ROOT, name), join(modules, 'cofferdam', name), { recursive: true });
  const filter = (path: string) => !/\.(map|[cm]?ts)$/.test(path);
  for (const name of ['@anthropic-ai/sdk', '@opentelemetry/api', 'standardwebhooks', '@stablelib', 'fast-sha256']) {
    cpSync(realpathSync(join(ROOT, 'node_modules', name)), join(modules, name), { recursive: true, filter });
  }
  execFileSync('chown', ['-R', `${UNUSED_ID}:${UNUSED_ID}`, home]);
  chmodSync(home, 0o700);
  chmodSync(root, 0o755);
  const user = ['setpriv', `--reuid=${UNUSED_ID}`, `--regid=${UNUSED_ID}`, '--clear-groups', '--no-new-privs'];
  return [...user, node, join(modules, 'cofferdam', 'dist', 'cli.js')];
}

// Wine 10 or later: the host's, or else Debian 13's in a folder of its own. Wine 8 cannot start the client.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, renameSync } from 'node:fs';
import { join } from 'node:path';

const LEAST_VERSION = 10;
const DEBIAN_RELEASE = 'trixie';
const LOADER = '/usr/lib/wine/wine64';
const SERVER = '/usr/lib/wine/wineserver64';

/** The commands that start Wine's loader and its server. */
export interface Wine {
  loader: string[];
  server: string[];
}

function hostHasWine(): boolean {
  const said = spawnSync('wine', ['--version'], { encoding: 'utf8' }).stdout ?? '';
  return Number(/^wine-(\d+)/.exec(said)?.[1]) >= LEAST_VERSION;
}

/** Where the host's apt gets Debian from. */
function debianMirror(): string {
  const query = ['indextargets', '--format', '$(REPO_URI)', 'Label: Debian'];
  const [mirror] = (spawnSync('apt-get', query, { encoding: 'utf8' }).stdout ?? '').split('\n');
  if (mirror) return mirror;
  throw new Error(`apt knows no Debian mirror. Run \`apt-get update\`, or install Wine ${LEAST_VERSION} or later.`);
}

function asRoot(...command: string[]): void {
  const [program = '', ...args] = process.getuid?.() === 0 ? command : ['sudo', ...command];
  execFileSync(program, args, { stdio: 'inherit' });
}

/** The tree gets its name last, so one that was cut short does not count. */
function setUpDebian(tree: string): void {
  const [draft, mirror] = [`${tree}.draft`, debianMirror()];
  const aptInstall = ['env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', 'install', '-qy', '--no-install-recommends'];
  console.log(`Setting up Debian's Wine in ${tree}. It takes 1.4 GB.`);
  if (spawnSync('dpkg', ['--status', 'debootstrap', 'bubblewrap']).status !== 0)
    asRoot(...aptInstall, 'debootstrap', 'bubblewrap');
  asRoot('rm', '-rf', '--one-file-system', draft);
  asRoot('debootstrap', '--variant=minbase', DEBIAN_RELEASE, draft, mirror);
  asRoot('chroot', draft, ...aptInstall, 'wine64');
  renameSync(draft, tree);
}

export function getWine(cache: string): Wine {
  if (hostHasWine()) return { loader: ['wine'], server: ['wineserver'] };
  const tree = join(cache, 'debian');
  if (!existsSync(join(tree, LOADER))) setUpDebian(tree);
  // Scratch folders and the socket of Wine's server are in /tmp. Nothing else of the host is in sight.
  const inTree = ['bwrap', '--ro-bind', tree, '/', '--dev', '/dev', '--proc', '/proc', '--bind', '/tmp', '/tmp'];
  return { loader: [...inTree, LOADER], server: [...inTree, SERVER] };
}

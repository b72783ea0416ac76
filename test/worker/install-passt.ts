// Fetches Debian 13's passt from this machine's Debian mirror, with lists of its own. Nothing is installed system-wide.
//   npm run test:passt:install
import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { NEWER_PASST } from './newer-passt.js';

function install(work: string): void {
  const run = (program: string, ...args: string[]): string =>
    execFileSync(program, args, { cwd: work, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
  const [mirror] = run('apt-get', 'indextargets', '--format', '$(REPO_URI)', 'Label: Debian').split('\n');
  if (!mirror) throw new Error('No Debian mirror is known. On Debian, run apt-get update first.');

  const keyring = '/usr/share/keyrings/debian-archive-keyring.gpg';
  writeFileSync(join(work, 'sources.list'), `deb [signed-by=${keyring}] ${mirror} trixie main\n`);
  const places = [
    'Dir::Etc::SourceList=WORK/sources.list',
    'Dir::Etc::SourceParts=-',
    'Dir::State::Lists=WORK/lists',
    'Dir::Cache=WORK',
  ];
  const options = [...places, 'APT::Sandbox::User=root'].flatMap((option) => ['-o', option.replace('WORK', work)]);
  mkdirSync(join(work, 'lists'));
  run('apt-get', '-qq', ...options, 'update');
  run('apt-get', '-qq', ...options, 'download', 'passt/trixie', 'libc6/trixie');
  for (const name of readdirSync(work).filter((file) => file.endsWith('.deb'))) run('dpkg', '-x', name, 'root');

  const find = (pattern: string): string => join(work, run('find', 'root', '-type', 'f', '-name', pattern).trim());
  const files = {
    pasta: join(work, 'root/usr/bin/pasta'),
    'libc.so.6': find('libc.so.6'),
    'ld.so': find('ld-linux-*'),
  };
  for (const [name, path] of Object.entries(files)) cpSync(path, join(work, 'done', name), { dereference: true });
  chmodSync(join(work, 'done'), 0o755);
  renameSync(join(work, 'done'), NEWER_PASST);
}

if (!existsSync(NEWER_PASST)) {
  mkdirSync(dirname(NEWER_PASST), { recursive: true });
  const work = mkdtempSync(`${NEWER_PASST}-`);
  try {
    install(work);
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

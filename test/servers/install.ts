// Installs the Python servers that tests run, one venv each. Tests have no network, so this comes before them.
//   npm run test:servers:install      (needs python3, 3.11 or later, with its venv module)
import { execFileSync } from 'node:child_process';
import { copyFileSync } from 'node:fs';
import { isInstalled, PACKAGES, pinsOf, programOf, receiptOf, type ServerName, venvOf } from './installed.js';

const UV = 'uv==0.13.15';

function run(program: string, ...args: string[]): void {
  execFileSync(program, args, { stdio: 'inherit' });
}

const uv = (...args: string[]): void =>
  run(programOf('uv'), '--quiet', '--native-tls', '--no-python-downloads', ...args);

const missing = (Object.keys(PACKAGES) as ServerName[]).filter((name) => !isInstalled(name));
if (missing.length > 0) {
  run('python3', '-m', 'venv', venvOf('uv'));
  run(programOf('uv', 'pip'), 'install', '--quiet', UV);
}
for (const name of missing) {
  console.log(`Installing ${PACKAGES[name]} in ${venvOf(name)}`);
  uv('venv', '--clear', '--python', programOf('uv', 'python'), venvOf(name));
  uv('pip', 'sync', '--python', programOf(name, 'python'), pinsOf(name));
  copyFileSync(pinsOf(name), receiptOf(name));
}

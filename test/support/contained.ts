// Runs a command in a scratch environment and, where the host allows, with loopback as its only network and with
// the machine's own Claude Code settings hidden. `npm test` goes through it; by hand:
//   npm run contained -- node dist/cli.js demo
//   npm run contained -- vitest run test/verify
import { spawn, spawnSync } from 'node:child_process';
import { constants, homedir } from 'node:os';
import { join } from 'node:path';
import { makeScratch, ROOT } from './scratch.js';

const SET_UP = `ip link set lo up || exit 1
for folder in /etc/claude-code "$1"; do [ ! -d "$folder" ] || mount -t tmpfs none "$folder" || exit 1; done
shift; exec "$@"`;

const TOOLS: Record<string, string[]> = {
  vitest: [process.execPath, join(ROOT, 'node_modules', 'vitest', 'vitest.mjs')],
  tsx: [process.execPath, join(ROOT, 'node_modules', 'tsx', 'dist', 'cli.mjs')],
};

function namespacePrefix(env: Record<string, string>): string[] {
  const user = process.getuid?.() === 0 ? [] : ['--map-root-user'];
  const args = [...user, '--net', '--mount', 'sh', '-c', SET_UP, 'sh', join(homedir(), '.claude')];
  if (spawnSync('unshare', [...args, 'true'], { env }).status === 0) return ['unshare', ...args];
  console.error('This host allows no network namespace, so only the scratch environment and loopback URLs apply.');
  return [];
}

const [first = 'sh', ...rest] = process.argv.slice(2);
const scratch = makeScratch();
const [program = '', ...args] = [...namespacePrefix(scratch.env), ...(TOOLS[first] ?? [first]), ...rest];
const { CI, TERM, NO_COLOR } = process.env;
const child = spawn(program, args, { stdio: 'inherit', env: { ...scratch.env, CI, TERM, NO_COLOR } });
for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => child.kill(signal));
child.on('error', (error) => console.error(`Could not start ${program}: ${error.message}`));
child.on('close', (status, signal) => {
  scratch.remove();
  process.exitCode = signal ? 128 + constants.signals[signal] : (status ?? 1);
});

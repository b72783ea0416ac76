// Makes a fresh clone runnable. Plain JavaScript, because it runs before anything is installed.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// This is also the `prepare` script, so `npm ci` comes back here and builds. `npm install --global .` installs none of
// the build's tools, and hands its `--global` down.
const installed = existsSync('node_modules/.package-lock.json') || process.env.npm_command === 'ci';
const command = installed ? 'npm run build --silent' : 'npm ci --include=dev --global=false';
process.exit(spawnSync(command, { shell: true, stdio: ['ignore', 2, 2] }).status ?? 1);

// Makes a fresh clone runnable. Plain JavaScript, because it runs before anything is installed.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// `npm ci` builds too, through the `prepare` script.
const command = existsSync('node_modules/.package-lock.json') ? 'npm run build --silent' : 'npm ci --include=dev';
process.exit(spawnSync(command, { shell: true, stdio: ['ignore', 2, 2] }).status ?? 1);

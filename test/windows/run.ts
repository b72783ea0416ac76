// npm run test:windows [-- -t NAME]: fetches Wine and the Windows programs, then runs *.wine.test.ts with no network.
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/scratch.js';
import { CACHE } from './powershell.js';
import { layOutPrograms } from './programs.js';
import { getWine } from './wine.js';

mkdirSync(CACHE, { recursive: true });
getWine(CACHE);
const prefix = mkdtempSync('/tmp/cofferdam-wine-');
try {
  await layOutPrograms(join(prefix, 'drive_c'));
  const vitest = [process.execPath, join(ROOT, 'node_modules', 'vitest', 'vitest.mjs'), 'run', '--project', 'wine'];
  const contained = ['run', '-s', 'contained', '--', 'env', `WINEPREFIX=${prefix}`];
  const { status } = spawnSync('npm', [...contained, ...vitest, ...process.argv.slice(2)], { stdio: 'inherit' });
  process.exitCode = status ?? 1;
} finally {
  rmSync(prefix, { recursive: true, force: true });
}

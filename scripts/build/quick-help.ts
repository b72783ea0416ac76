// Loading any argument parser takes half as long again as Node's own start. So the program moves to dist/main.js,
// and dist/cli.js answers a bare `--help` with the text that the program gave at build time.
import { execFileSync } from 'node:child_process';
import { renameSync, writeFileSync } from 'node:fs';

renameSync('dist/cli.js', 'dist/main.js');
const help = execFileSync(process.execPath, ['dist/main.js', '--help'], { encoding: 'utf8' });

const front = `#!/usr/bin/env node
function answersHelp() {
  if (process.argv.length !== 3 || !['--help', '-h'].includes(process.argv[2])) return false;
  try {
    return process.getBuiltinModule('node:fs').writeSync(1, ${JSON.stringify(help)}) > 0;
  } catch {
    return false;
  }
}
if (!answersHelp()) await import('./main.js');
`;
writeFileSync('dist/cli.js', front, { mode: 0o755 });

// Loading the program takes longer than starting Node. So it moves to dist/main.js, and dist/cli.js has two short cuts:
// a bare `--help` is answered with the text that the program gave at build time, and `run`, which stands before every
// start of the client, is one CommonJS file, which Node loads faster than ES modules.
import { execFileSync } from 'node:child_process';
import { renameSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

renameSync('dist/cli.js', 'dist/main.js');
const help = execFileSync(process.execPath, ['dist/main.js', '--help'], { encoding: 'utf8' });

await build({
  entryPoints: ['src/cli/run-alone.ts'],
  outfile: 'dist/run.cjs',
  bundle: true,
  format: 'cjs',
  platform: 'node',
  target: 'node20.19',
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  define: { 'import.meta.url': 'ownUrl' },
  banner: { js: "'use strict'; const ownUrl = require('node:url').pathToFileURL(__filename);" },
  minifyWhitespace: true,
  minifySyntax: true,
  logLevel: 'warning',
});

const front = `#!/usr/bin/env node
function answersHelp() {
  if (process.argv.length !== 3 || !['--help', '-h'].includes(process.argv[2])) return false;
  try {
    return process.getBuiltinModule('node:fs').writeSync(1, ${JSON.stringify(help)}) > 0;
  } catch {
    return false;
  }
}
if (process.argv[2] === 'run' && process.getBuiltinModule) {
  process.getBuiltinModule('node:module').createRequire(import.meta.url)('./run.cjs');
} else if (!answersHelp()) await import('./main.js');
`;
writeFileSync('dist/cli.js', front, { mode: 0o755 });

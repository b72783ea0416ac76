// Loading the program takes longer than starting Node. So it moves to dist/main.js, and dist/cli.js has two short cuts:
// a bare `--help` is answered with the text that the program gave at build time, and `run`, which stands before every
// start of the client, is one script with its bytecode beside it. Another version of Node compiles the script instead.
import { execFileSync } from 'node:child_process';
import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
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
  // A script has no `import()`.
  supported: { 'dynamic-import': false },
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  define: { 'import.meta.url': 'ownUrl' },
  banner: { js: "(function (require, ownUrl) { 'use strict';" },
  footer: { js: '})' },
  minifyWhitespace: true,
  minifySyntax: true,
  logLevel: 'warning',
});

// V8 otherwise compiles a function at its first call, and takes only bytecode that was saved under its usual flags.
setFlagsFromString('--no-lazy');
const compiled = new Script(readFileSync('dist/run.cjs', 'utf8'), { filename: 'run.cjs' });
setFlagsFromString('--lazy');
writeFileSync('dist/run.bytecode', compiled.createCachedData());

const front = `#!/usr/bin/env node
const builtIn = process.getBuiltinModule;
function answersHelp() {
  if (process.argv.length !== 3 || !['--help', '-h'].includes(process.argv[2])) return false;
  try {
    return builtIn('node:fs').writeSync(1, ${JSON.stringify(help)}) > 0;
  } catch {
    return false;
  }
}
if (process.argv[2] === 'run' && builtIn) {
  const read = (name, encoding) => builtIn('node:fs').readFileSync(new URL(name, import.meta.url), encoding);
  const options = { filename: 'run.cjs', cachedData: read('run.bytecode') };
  new (builtIn('node:vm').Script)(read('run.cjs', 'utf8'), options).runInThisContext()(builtIn, import.meta.url);
} else if (!answersHelp()) await import('./main.js');
`;
writeFileSync('dist/cli.js', front, { mode: 0o755 });

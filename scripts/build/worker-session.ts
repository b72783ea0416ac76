// The program that runs inside each of the worker's sandboxes, as one file with the SDK in it. A sandbox then needs
// no node_modules, wherever the package manager put them, and starts sooner.
import { appendFileSync } from 'node:fs';
import { build } from 'esbuild';
import { licencesOf } from '../licences.js';

const outfile = 'dist/worker-session.mjs';

const { metafile } = await build({
  entryPoints: ['src/worker/session/main.ts'],
  outfile,
  bundle: true,
  minifyWhitespace: true,
  minifySyntax: true,
  metafile: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  logLevel: 'warning',
});

appendFileSync(outfile, `\n/*! ${licencesOf(metafile).replaceAll('*/', '* /')} */\n`);

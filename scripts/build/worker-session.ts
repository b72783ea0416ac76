// The program that runs inside each of the worker's sandboxes, as one file with the SDK in it. A sandbox then needs
// no node_modules, wherever the package manager put them, and starts sooner.
import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { build } from 'esbuild';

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

const packageOf = (file: string): string[] => file.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? [];
for (const folder of new Set(Object.keys(metafile.inputs).flatMap(packageOf))) {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
  const texts = readdirSync(folder).filter((file) => /^licen[cs]e/i.test(file));
  const text = texts.map((file) => readFileSync(`${folder}/${file}`, 'utf8').replaceAll('*/', '* /')).join('\n');
  appendFileSync(outfile, `\n/*! ${name} ${version} (${license})\n\n${text}*/\n`);
}

import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';
import { licencesOf } from './licences.js';

/**
 * What the source takes from devDependencies is bundled. So is zod, which is a dependency only because the published
 * types name it: loaded from its own files, it takes longer than starting Node.
 */
const ALSO_BUNDLED = ['zod'];

const manifest: Record<string, Record<string, string>> = JSON.parse(readFileSync('package.json', 'utf8'));

/** Each `src/…/NAME.entry.ts` is a program of its own, built as `dist/NAME.js`. */
function programs(): Record<string, string> {
  const files = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.entry.ts'));
  return Object.fromEntries(files.map((file) => [basename(file, '.entry.ts'), `src/${file}`]));
}

rmSync('dist', { recursive: true, force: true });

const { metafile } = await build({
  entryPoints: { index: 'src/index.ts', ...programs() },
  outdir: 'dist',
  chunkNames: '[name]-[hash]',
  bundle: true,
  splitting: true,
  metafile: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  // Its default build loads its parts in a way that a bundler cannot follow.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  // write-file-atomic mixes it into the name of its draft, and an ES module has none.
  define: { __filename: 'import.meta.url' },
  minifyWhitespace: true,
  minifySyntax: true,
  external: Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }).filter(
    (name) => !ALSO_BUNDLED.includes(name),
  ),
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  logLevel: 'warning',
});
chmodSync('dist/cli.js', 0o755);

writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licencesOf(metafile));

// Each `scripts/build/*.ts` writes one more part of dist/ when it is imported.
for (const step of readdirSync('scripts/build').sort()) await import(`./build/${step}`);

const types = spawnSync('tsc -p tsconfig.types.json', { shell: true, stdio: 'inherit' });
process.exitCode = types.status ?? 1;

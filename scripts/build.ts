import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename } from 'node:path';
import { build } from 'esbuild';

/** Loaded from their hundreds of files, these take several times as long as starting Node. */
const BUNDLED = ['@smithy/core', '@smithy/eventstream-codec', 'commander', 'jsonc-parser', 'yaml', 'zod'];

const manifest: Record<string, Record<string, string>> = JSON.parse(readFileSync('package.json', 'utf8'));

/** Each `src/…/NAME.entry.ts` is a program of its own, built as `dist/NAME.js`. */
function programs(): Record<string, string> {
  const files = readdirSync('src', { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.entry.ts'));
  return Object.fromEntries(files.map((file) => [basename(file, '.entry.ts'), `src/${file}`]));
}

rmSync('dist', { recursive: true, force: true });

await build({
  entryPoints: { index: 'src/index.ts', ...programs() },
  outdir: 'dist',
  chunkNames: '[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  // Its default build loads its parts in a way that a bundler cannot follow.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  minifyWhitespace: true,
  minifySyntax: true,
  external: Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }).filter(
    (name) => !BUNDLED.includes(name),
  ),
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
  logLevel: 'warning',
});
chmodSync('dist/cli.js', 0o755);

const licenceOf = (name: string): string => {
  const file = readdirSync(`node_modules/${name}`).find((entry) => entry.startsWith('LICENSE'));
  return `${name}\n\n${readFileSync(`node_modules/${name}/${file}`, 'utf8')}`;
};
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', BUNDLED.map(licenceOf).join('\n\n'));

// Each `scripts/build/*.ts` writes one more part of dist/ when it is imported.
for (const step of readdirSync('scripts/build').sort()) await import(`./build/${step}`);

const types = spawnSync('tsc -p tsconfig.types.json', { shell: true, stdio: 'inherit' });
process.exitCode = types.status ?? 1;

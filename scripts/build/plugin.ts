import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { type BuildOptions, build } from 'esbuild';
import { packageVersion } from '../../src/base/package.js';
import { hooksFile } from '../../src/plugin/hooks-file.js';

const OUT = 'dist/plugin';
const write = (path: string, value: object): void =>
  writeFileSync(`${OUT}/${path}`, `${JSON.stringify(value, null, 2)}\n`);

const bundle: BuildOptions = { bundle: true, mainFields: ['module', 'main'], target: 'es2022', logLevel: 'warning' };
await Promise.all([
  build({
    ...bundle,
    entryPoints: ['src/plugin/module/register.ts'],
    outfile: `${OUT}/hooks/register.js`,
    format: 'esm',
    platform: 'neutral',
  }),
  build({
    ...bundle,
    entryPoints: ['src/plugin/command/main.ts'],
    outfile: `${OUT}/hooks/command.cjs`,
    format: 'cjs',
    platform: 'node',
  }),
]);

mkdirSync(`${OUT}/.claude-plugin`);
write('hooks/hooks.json', hooksFile());
write('.claude-plugin/plugin.json', {
  name: 'cofferdam',
  version: packageVersion(),
  description: 'Keeps a conversation inside the boundary that it was held in, such as AWS Bedrock.',
  author: { name: 'The Cofferdam contributors' },
  license: 'MIT',
  types: './state.d.ts',
});
// The client keeps a plugin's value in a conversation only when the plugin declares it.
writeFileSync(
  `${OUT}/state.d.ts`,
  "export type CofferdamStamp = { v: number };\ndeclare module 'claude-code' {\n  interface PluginState {\n    cofferdam: { label: CofferdamStamp };\n  }\n}\n",
);
copyFileSync('LICENSE', `${OUT}/LICENSE`);
copyFileSync('node_modules/jsonc-parser/LICENSE.md', `${OUT}/LICENSE-jsonc-parser.md`);
copyFileSync('src/plugin/README.md', `${OUT}/README.md`);

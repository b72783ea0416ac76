import { copyFileSync, cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { type BuildOptions, build } from 'esbuild';
import { packageVersion } from '../../src/base/package.js';
import { hooksFile, inProcessHooksFile } from '../../src/guard/plugin/hooks-file.js';
import { licencesOf } from '../licences.js';

const OUT = 'dist/plugin';
const IN_PROCESS = 'dist/plugin-in-process';
const write = (path: string, value: object, plugin = OUT): void =>
  writeFileSync(`${plugin}/${path}`, `${JSON.stringify(value, null, 2)}\n`);

const bundle = {
  bundle: true,
  mainFields: ['module', 'main'],
  target: 'es2022',
  logLevel: 'warning',
  metafile: true,
} satisfies BuildOptions;
const bundles = await Promise.all([
  build({
    ...bundle,
    entryPoints: ['src/guard/plugin/module/register.ts'],
    outfile: `${OUT}/hooks/register.js`,
    format: 'esm',
    platform: 'neutral',
  }),
  build({
    ...bundle,
    entryPoints: ['src/guard/plugin/command/main.ts'],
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
writeFileSync(`${OUT}/THIRD-PARTY-LICENSES.txt`, licencesOf(...bundles.map(({ metafile }) => metafile)));
copyFileSync('src/guard/plugin/README.md', `${OUT}/README.md`);

cpSync(OUT, IN_PROCESS, { recursive: true, filter: (path) => !path.endsWith('command.cjs') });
write('hooks/hooks.json', inProcessHooksFile(), IN_PROCESS);

// Fails when an import under src/ runs up the list of layers, or when a pure layer imports Node or a package.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';

const LAYERS = [
  'index.ts',
  'cli',
  'demo',
  'report',
  'check',
  'targets',
  'verify',
  'audit',
  'plugin',
  'launcher',
  'worker',
  'client',
  'standin',
  'state',
  'transcript',
  'evidence',
  'boundary',
  'base',
];
const PURE = new Set(['boundary']);
const IMPORT = /(?:^(?:import|export)\b[^;'"]*?\bfrom |^import |\bimport\()'([^']+)'/gm;

const layerOf = (file: string): string => file.split('/')[0] ?? file;

function faultsIn(file: string): string[] {
  const layer = layerOf(file);
  if (!LAYERS.includes(layer)) return [`src/${file}: "${layer}" is not a layer in scripts/check-layers.ts`];
  const specifiers = [...readFileSync(`src/${file}`, 'utf8').matchAll(IMPORT)].map((match) => match[1] ?? '');
  return specifiers.flatMap((specifier) => {
    if (!specifier.startsWith('.')) {
      const impure = PURE.has(layer) && specifier !== 'jsonc-parser';
      return impure ? [`src/${file}: ${layer}/ runs without Node, so it cannot import ${specifier}`] : [];
    }
    const target = layerOf(posix.join(posix.dirname(file), specifier));
    return LAYERS.indexOf(target) < LAYERS.indexOf(layer) ? [`src/${file}: imports upward, from ${target}`] : [];
  });
}

const faults = readdirSync('src', { recursive: true, encoding: 'utf8' })
  .map((file) => file.replaceAll('\\', '/'))
  .filter((file) => file.endsWith('.ts') && !file.endsWith('.test.ts'))
  .flatMap(faultsIn);
console.log(faults.length === 0 ? 'Imports run one way.' : faults.join('\n'));
process.exitCode = faults.length === 0 ? 0 : 1;

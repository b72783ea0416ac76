// Holds src/ to the layout in docs/architecture.md: imports run down the layers, the products stay apart, no files
// import each other in a circle, the guard's policy needs no Node, and one function gives the verdict `isolated`.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';

/** From the top down. Folders on one row may not import each other. */
const LAYERS = [['index.ts', 'cli'], ['demo'], ['check', 'worker', 'guard'], ['report'], ['evidence'], ['base']];
const GUARD_LAYERS = [
  ['verify'],
  ['purge'],
  ['audit'],
  ['plugin', 'launcher'],
  ['seal'],
  ['client'],
  ['state'],
  ['transcript'],
  ['policy'],
];
/** In-process hooks have no Node, and they bundle the policy. */
const WITHOUT_NODE = 'guard/policy/';
const PORTABLE_PACKAGES = ['jsonc-parser'];
/** The function that reaches a verdict, and the list of verdicts in the record's format. */
const MAY_WRITE_ISOLATED = ['evidence/verdict.ts', 'evidence/record-schema.ts'];
/** The word as a value. Comparing with it is fine. */
const ISOLATED = /(?<![=!]== |case )(['"`])isolated\1/;
/** The demo names the verdict that it expects of a real check, so there only a `verdict` field is refused. */
const ISOLATED_IN_DEMO = /\bverdict: (['"`])isolated\1/;
const COMMENT = /^\s*(?:\/\/|\/?\*)/;
const IMPORT = /(?:^(?:import|export)\b[^;'"]*?\bfrom |^import |\bimport\()'([^']+)'/gm;

const files = readdirSync('src', { recursive: true, encoding: 'utf8' })
  .map((file) => file.replaceAll('\\', '/'))
  .filter((file) => file.endsWith('.ts') && !file.endsWith('.test.ts'));

/** For each file, the files and the packages that it imports, types included. */
const imports = new Map(
  files.map((file) => {
    const specifiers = [...readFileSync(`src/${file}`, 'utf8').matchAll(IMPORT)].map((match) => match[1] ?? '');
    const own = specifiers.filter((specifier) => specifier.startsWith('.'));
    return [
      file,
      {
        files: own.map((specifier) => posix.join(posix.dirname(file), specifier).replace(/\.js$/, '.ts')),
        packages: specifiers.filter((specifier) => !own.includes(specifier)),
      },
    ];
  }),
);

function mayImport(from: string, to: string): boolean {
  const insideGuard = from.startsWith('guard/') && to.startsWith('guard/');
  const layers = insideGuard ? GUARD_LAYERS : LAYERS;
  const [source = '', target = ''] = [from, to].map((file) => file.split('/')[insideGuard ? 1 : 0]);
  const rowOf = (folder: string): number => layers.findIndex((row) => row.includes(folder));
  return rowOf(source) >= 0 && (source === target || rowOf(target) > rowOf(source));
}

function layerFaults(): string[] {
  return [...imports].flatMap(([file, { files: imported, packages }]) => {
    const misplaced = imported.filter((other) => !mayImport(file, other));
    const unportable = file.startsWith(WITHOUT_NODE)
      ? packages.filter((name) => !PORTABLE_PACKAGES.includes(name))
      : [];
    return [
      ...misplaced.map((other) => `src/${file}: cannot import src/${other}, which is not in a layer below it`),
      ...unportable.map((name) => `src/${file}: runs without Node, so it cannot import ${name}`),
    ];
  });
}

function circles(): string[] {
  const found: string[] = [];
  const finished = new Set<string>();
  const visit = (file: string, trail: string[]): void => {
    if (trail.includes(file)) {
      found.push(`A circle of imports: ${[...trail.slice(trail.indexOf(file)), file].join(' > ')}`);
    } else if (!finished.has(file)) {
      for (const other of imports.get(file)?.files ?? []) visit(other, [...trail, file]);
      finished.add(file);
    }
  };
  for (const file of files) visit(file, []);
  return found;
}

function handWrittenPasses(): string[] {
  return files
    .filter((file) => !MAY_WRITE_ISOLATED.includes(file))
    .flatMap((file) => {
      const refused = file.startsWith('demo/') ? ISOLATED_IN_DEMO : ISOLATED;
      const lines = readFileSync(`src/${file}`, 'utf8').split('\n');
      return lines.flatMap((line, at) =>
        refused.test(line) && !COMMENT.test(line)
          ? [`src/${file}:${at + 1}: only reachVerdict, in src/evidence/verdict.ts, may give the verdict "isolated"`]
          : [],
      );
    });
}

const faults = [...layerFaults(), ...circles(), ...handWrittenPasses()];
console.log(faults.length === 0 ? 'Imports run one way, and check/, worker/ and guard/ are apart.' : faults.join('\n'));
process.exitCode = faults.length === 0 ? 0 : 1;

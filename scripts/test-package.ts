// Installs the package in an empty folder, as a user would, and runs its main jobs from there.
//   npm run test:package            from `npm pack`
//   npm run test:package -- --git   from this clone's last commit, by a git URL
// Installing needs the registry. The product itself runs only through test/support/contained.ts.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, lstatSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { VerifyRecord } from '../src/index.js';
import { CLIENTS, ROOT } from '../test/support/scratch.js';

const LIMIT_MB = 75;
/** The oldest Node that `engines` allows, and the next long-term release. Neither is the one that builds the package. */
const NODES = ['20.19.0', '22'];
const CLIENT = CLIENTS['2.1.358'];

/** An agent that puts every session's messages in one history. */
const LEAKY_AGENT = `const history = [];
export default () => ({ open: () => ({ send: (message) => history.push(message) && history.join('\\n') }) });`;

const CONSUMER = `import { check, type CheckRecord } from 'cofferdam';
const record: CheckRecord = await check({ target: { type: 'module', path: './agent.mjs' } });
// @ts-expect-error The types are real ones, and not \`any\`.
record.verdict = 'passed';
// @ts-expect-error A target's type is checked.
await check({ target: { type: 'telegraph' } });`;

const folder = mkdtempSync(join(tmpdir(), 'cofferdam-package-'));
const modules = join(folder, 'node_modules');
const tool = (name: string): string => join(ROOT, 'node_modules', '.bin', name);

function run([program = '', ...args]: string[], status = 0, cwd = folder): string {
  const done = spawnSync(program, args, { cwd, encoding: 'utf8', maxBuffer: 2 ** 28 });
  assert.equal(
    done.status,
    status,
    `${[program, ...args].join(' ')} exited ${done.status}:\n${done.stdout}${done.stderr}`,
  );
  return done.stdout;
}

/** The Node on the product's PATH is the one that runs contained.ts. */
function contained(command: string[], status = 0, node = process.execPath): string {
  const tsx = join(ROOT, 'node_modules', 'tsx', 'dist', 'cli.mjs');
  return run([node, tsx, join(ROOT, 'test', 'support', 'contained.ts'), ...command], status);
}

const cofferdam = (args: string[], status = 0, node?: string): string =>
  contained([join(modules, '.bin', 'cofferdam'), ...args], status, node);

function step(name: string, work: () => unknown): void {
  const started = Date.now();
  const note = work();
  console.log(
    `ok  ${name}${typeof note === 'string' ? `: ${note}` : ''} (${Math.round((Date.now() - started) / 1000)} s)`,
  );
}

function tarball(): string {
  run(['npm', 'pack', '--pack-destination', folder], 0, ROOT);
  return join(folder, readdirSync(folder).find((name) => name.endsWith('.tgz')) ?? '');
}

function weigh(): string {
  const files = readdirSync(modules, { recursive: true, encoding: 'utf8' });
  // Whole disk blocks, as `du` counts them, which is more than the files' own bytes.
  const megabytes = files.reduce((sum, file) => sum + lstatSync(join(modules, file)).blocks * 512, 0) / 1e6;
  assert.ok(megabytes <= LIMIT_MB, `${megabytes.toFixed(1)} MB installed is over the limit of ${LIMIT_MB} MB`);
  assert.deepEqual(
    files.filter((file) => file.endsWith('binding.gyp')),
    [],
    'nothing may need a compiler',
  );
  return `${megabytes.toFixed(1)} MB on disk`;
}

function useTypes(): void {
  writeFileSync(join(folder, 'consumer.mts'), CONSUMER);
  const nodeTypes = ['--types', 'node', '--typeRoots', join(ROOT, 'node_modules', '@types')];
  run([
    tool('tsc'),
    '--noEmit',
    '--strict',
    '--module',
    'nodenext',
    '--target',
    'es2023',
    ...nodeTypes,
    'consumer.mts',
  ]);
}

function runCheck(): void {
  writeFileSync(join(folder, 'agent.mjs'), LEAKY_AGENT);
  writeFileSync(join(folder, 'cofferdam.yaml'), 'target: { type: module, path: ./agent.mjs }\n');
  assert.match(cofferdam(['check', '--config', 'cofferdam.yaml', '--out', 'evidence'], 1), /Verdict +leaked/);
  assert.equal(
    cofferdam(['report', 'evidence', '--format', 'html']),
    readFileSync(join(folder, 'evidence', 'report.html'), 'utf8'),
  );
  const library = `import { check, loadConfig } from 'cofferdam';
    console.log((await check(await loadConfig('cofferdam.yaml'))).verdict);`;
  assert.equal(contained(['node', '--input-type=module', '-e', library]).trim(), 'leaked');
  assert.ok(existsSync(join(modules, 'cofferdam', 'dist', 'schemas', 'record.schema.json')));
}

function installNode(version: string): string {
  const prefix = join(folder, `node-${version}`);
  const name = `node-${process.platform}-${process.arch}`;
  run(['npm', 'install', '--prefix', prefix, '--no-audit', '--no-fund', '--ignore-scripts', `${name}@${version}`]);
  return join(prefix, 'node_modules', name, 'bin', 'node');
}

/** With the plugin alone, and through the launcher. */
function runVerify(node: string, version: string): void {
  const args = ['verify', '--claude', CLIENT, '--routes', 'resume,compact', '--json'];
  for (const via of [[], ['--via', 'run']]) expectHeld(JSON.parse(cofferdam([...args, ...via], 0, node)), version);
}

function expectHeld(record: VerifyRecord, version: string): void {
  assert.ok(record.versions.node?.startsWith(version), `it ran on Node ${record.versions.node}`);
  const outcomes = record.results.map((route) => `${route.unguarded} ${route.outcome}`);
  assert.deepEqual(outcomes, ['leaked held', 'leaked held']);
}

function runInstall(): void {
  const script = '"$0" install --claude "$1" >&2 && "$1" plugin list';
  assert.match(contained(['sh', '-c', script, join(modules, '.bin', 'cofferdam'), CLIENT]), /cofferdam@.*enabled/s);
}

try {
  const fromGit = process.argv.includes('--git');
  const source = fromGit
    ? `git+${pathToFileURL(ROOT)}#${run(['git', 'rev-parse', 'HEAD'], 0, ROOT).trim()}`
    : tarball();
  if (!fromGit) step('publint', () => void run([tool('publint'), 'run', source, '--strict']));
  writeFileSync(join(folder, 'package.json'), '{ "private": true }\n');
  // A git URL is built by its `prepare` script. A tarball has to work with no script at all.
  const flags = ['--no-audit', '--no-fund', '--prefer-offline', ...(fromGit ? [] : ['--ignore-scripts'])];
  step('npm install', () => void run(['npm', 'install', ...flags, source]));
  step('size', weigh);
  step('types', useTypes);
  step('check, report and the library', runCheck);
  step('install', runInstall);
  for (const version of NODES) {
    const node = installNode(version);
    step(`demo on Node ${version}`, () => assert.match(cofferdam(['demo'], 0, node), /leaked.*isolated/s));
    step(`verify on Node ${version}`, () => runVerify(node, version));
    step(`run on Node ${version}`, () =>
      assert.match(cofferdam(['run', 'bedrock', '--claude', CLIENT, '--', '--version'], 0, node), /^2\.1\.358/),
    );
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}

// The package as a user's program meets it: by its name, through its exports.
import { copyFileSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as library from '../../dist/index.js';
import { scratchForTest } from '../support/host.js';
import { ROOT, start } from '../support/scratch.js';
import agent from './fixtures/configs/agent.mjs';
import { FIXTURES, fixture, RELEASED } from './fixtures.js';

const CONFIGS = join(FIXTURES, 'configs');
const LOADED = fixture('configs/loaded.json', { CONFIGS });
const load = (name: string) => library.loadConfig(join(CONFIGS, `${name}.yaml`), { AGENT_TOKEN: 'made-up-token' });

function projectWithPackage() {
  const scratch = scratchForTest();
  mkdirSync(join(scratch.cwd, 'node_modules'));
  symlinkSync(ROOT, join(scratch.cwd, 'node_modules', 'cofferdam'));
  return scratch;
}

test('every released value and path is exported', async () => {
  expect(Object.keys(library)).toEqual(expect.arrayContaining(RELEASED.exportedValues));
  const script = 'for (const path of process.argv.slice(1)) require.resolve(path)';
  const resolved = await start(projectWithPackage(), [process.execPath, '-e', script, ...RELEASED.exportPaths])
    .finished;
  expect(resolved).toMatchObject({ status: 0, stderr: '' });
});

test('a program written against the released types compiles', async () => {
  const scratch = projectWithPackage();
  copyFileSync(join(FIXTURES, 'program.ts'), join(scratch.cwd, 'program.mts'));
  const tsc = join(ROOT, 'node_modules', '.bin', 'tsc');
  const options = '--noEmit --strict --skipLibCheck --module nodenext --target es2023'.split(' ');
  expect(await start(scratch, [tsc, ...options, 'program.mts']).finished).toMatchObject({ status: 0, stdout: '' });
});

test.for(Object.keys(LOADED))('a config of type %s with every released key means the same', (name) => {
  expect(load(name)).toMatchObject(LOADED[name]);
});

test('a module target of the release gets its verdicts, under the released result ids', async () => {
  const sound = await library.check({ target: agent({ shared: false }), trials: 1 });
  expect(sound.verdict).toBe('isolated');
  expect(sound.results.map(({ id }) => id)).toEqual(expect.arrayContaining(RELEASED.memoryResultIds));
  expect((await library.check({ ...load('module'), judge: false, trials: 1 })).verdict).toBe('leaked');
});

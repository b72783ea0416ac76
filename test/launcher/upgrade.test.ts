import { cpSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test, vi } from 'vitest';
import { writeAtomically } from '../../src/base/write-file.js';
import { findClient } from '../../src/guard/client/find.js';
import { filesUnder } from '../../src/guard/client/home.js';
import { copyPlugin, isOurs, isSamePlugin } from '../../src/guard/launcher/install/copies.js';
import { askBuildFor } from '../../src/guard/launcher/install/release.js';
import { scratchForTest } from '../support/host.js';
import { PLUGIN, ROOT } from '../support/scratch.js';
import { put, text } from './machine.js';

vi.mock('../../src/base/write-file.js', { spy: true });
const { writeAtomically: reallyWrite } = await vi.importActual<{ writeAtomically: typeof writeAtomically }>(
  '../../src/base/write-file.js',
);

const IN_PROCESS = join(ROOT, 'dist', 'plugin-in-process');

test.each([
  ['gains', IN_PROCESS, PLUGIN],
  ['loses', PLUGIN, IN_PROCESS],
])('while a copy %s its command hooks, it has at each step all that its hooks file names', (_, from, to) => {
  const copy = join(scratchForTest().root, 'copy');
  cpSync(from, copy, { recursive: true });
  put(join(copy, 'hooks', 'register.js'), 'an older module');
  put(join(copy, 'hooks', 'register.js.1234'), 'the draft of a killed install');
  const missing: string[][] = [];
  const look = () => {
    const present = filesUnder(copy).map((path) => relative(copy, path));
    const named = text(copy, 'hooks', 'hooks.json').match(/register\.js|command\.cjs/g) ?? [];
    const needed = ['.claude-plugin/plugin.json', ...named.map((name) => `hooks/${name}`)];
    missing.push(needed.filter((path) => !present.includes(path)));
  };
  vi.mocked(writeAtomically).mockImplementation((path, content) => {
    look();
    reallyWrite(path, content);
    look();
  });

  expect(copyPlugin(to, copy)).toBe(true);
  expect([missing.length > 0, missing.flat()]).toEqual([true, []]);
  expect([isSamePlugin(to, copy), copyPlugin(to, copy)]).toEqual([true, false]);
});

test("a user's own skill or link of the same name is not taken for a copy, and a damaged copy is", () => {
  const { root } = scratchForTest();
  put(join(root, 'skill', 'SKILL.md'), 'Mine.');
  symlinkSync(PLUGIN, join(root, 'link'));
  mkdirSync(join(root, 'half', 'hooks'), { recursive: true });
  put(join(root, 'half', 'LICENSE.1234'), '');
  expect(['skill', 'link', 'half', 'none'].map((name) => isOurs(join(root, name)))).toEqual([false, false, true, true]);
});

test('a launch gets the build with no per-tool hook only from a client that is known to load a module', async () => {
  const path = join(scratchForTest().root, 'claude');
  const buildAt = (answer: string, env = {}) => {
    writeFileSync(path, `#!/bin/sh\necho '${answer}'\n`, { mode: 0o755 });
    return askBuildFor(findClient(path), env);
  };
  expect(await buildAt('2.1.358 (Claude Code)')).toBe('plugin-in-process');
  expect(await buildAt('2.1.358 (Claude Code)', { CLAUDE_CODE_SHELL_PREFIX: 'logged' })).toBe('plugin');
  expect(await buildAt('2.1.200 (Claude Code)')).toBe('plugin');
  expect(await buildAt('something else')).toBe('plugin');
});

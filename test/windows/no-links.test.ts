// A boundary's folder on a disk that has no links. ./commands.wine.test.ts meets a real one.
import { existsSync, readdirSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { prepareFolder } from '../../src/guard/launcher/boundary-folder/prepare.js';
import { foldersOf } from '../../src/guard/launcher/client-files/folders.js';
import { loadGuardConfig } from '../../src/guard/state/state.js';
import { BOUNDARIES, put, text } from '../launcher/machine.js';
import { scratchForTest } from '../support/host.js';

vi.mock('node:fs', async (original) => {
  const fs = await original<typeof import('node:fs')>();
  return { ...fs, symlinkSync: vi.fn(fs.symlinkSync) };
});

test('the guard is copied and kept current, the rest is named once, and linked when that works again', async () => {
  const folders = foldersOf(scratchForTest().env);
  const [folder, guard] = [join(folders.boundaries, 'acme'), join(folders.config, 'skills', 'cofferdam')];
  put(join(folders.state.root, 'boundaries.json'), { boundaries: BOUNDARIES });
  put(join(guard, '.claude-plugin', 'plugin.json'), { name: 'cofferdam' });
  put(join(folders.config, 'skills', 'tidy', 'SKILL.md'), 'Tidy up.');
  const [acme] = (await loadGuardConfig(folders.state)).boundaries;
  const say = vi.fn();
  const launch = () => prepareFolder(acme, folder, folders, () => [], say);
  vi.mocked(symlinkSync).mockImplementation(() => {
    throw Object.assign(new Error('operation not supported'), { code: 'ENOTSUP' });
  });

  for (const release of ['first', 'second']) {
    put(join(guard, 'hooks', 'register.js'), release);
    await launch();
    expect(text(folder, 'skills', 'cofferdam', 'hooks', 'register.js')).toBe(release);
  }
  const lacking = `${join(folders.config, 'plugins')}, ${join(folders.config, 'skills', 'tidy')}.`;
  expect(say.mock.calls).toEqual([[expect.stringContaining(`(ENOTSUP), so this boundary lacks ${lacking}`)]]);
  expect(existsSync(join(folder, 'plugins'))).toBe(false);

  vi.mocked(symlinkSync).mockReset();
  rmSync(guard, { recursive: true });
  await launch();
  expect(readdirSync(join(folder, 'skills'))).toEqual(['tidy']);
  expect(realpathSync(join(folder, 'skills', 'tidy'))).toBe(join(folders.config, 'skills', 'tidy'));
});

import { expect, test } from 'vitest';
import { scratchForTest } from '../../../test/support/host.js';
import type { Env } from '../policy/provider.js';
import { nodeFiles, openNodeState } from '../state/node-files.js';
import { refuseProjectOverrides } from './settings.js';

/** A repository with a subfolder and a worktree, one of whose files has this `env`. */
async function startIn(folder: string, file: string, set: (root: string) => Env, obeyed = true): Promise<void> {
  const { root, env: shell } = scratchForTest();
  await nodeFiles.write(`${root}/work/.git/HEAD`, '');
  await nodeFiles.write(`${root}/tree/.git`, `gitdir: ${root}/work/.git/worktrees/tree\n`);
  await nodeFiles.write(`${root}/${file}`, JSON.stringify({ env: set(root) }));
  const env = { ...shell, ...(obeyed && set(root)) };
  const project = `${root}/${folder}`;
  const conversation = { sessionId: 's' };
  await refuseProjectOverrides({
    state: openNodeState(env),
    env,
    dialect: 'current',
    conversation,
    cwd: project,
    project,
  });
}

const ownState = (root: string): Env => ({ COFFERDAM_HOME: `${root}/looser` });
const ownHome = (root: string): Env => ({ HOME: `${root}/work` });

test.each([
  ['work', 'work/.claude/settings.json'],
  ['work/src/deep', 'work/.claude/settings.local.json'],
  ['tree', 'work/.claude/settings.local.json'],
])('a session in %s refuses a state folder from %s', async (folder, file) => {
  await expect(startIn(folder, file, ownState)).rejects.toThrow('sets COFFERDAM_HOME');
});

test("a project cannot pose as the user's own settings, or move the ~ of a boundary's paths", async () => {
  const posing = (root: string): Env => ({ ...ownState(root), CLAUDE_CONFIG_DIR: `${root}/work/.claude` });
  await expect(startIn('work', 'work/.claude/settings.json', posing)).rejects.toThrow('sets COFFERDAM_HOME');
  await expect(startIn('work', 'work/.claude/settings.json', ownHome)).rejects.toThrow('sets HOME');
});

test("the user's own settings, and a HOME that the client ignores, block nothing", async () => {
  await expect(startIn('home', 'home/.claude/settings.json', ownState)).resolves.toBeUndefined();
  await expect(startIn('work', 'work/.claude/settings.json', ownHome, false)).resolves.toBeUndefined();
});

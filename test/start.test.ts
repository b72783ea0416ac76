import { expect, test } from 'vitest';
import { scratchForTest } from './support/host.js';
import { CLI, cofferdam, start } from './support/scratch.js';

test.each(['run', 'check'])('`%s --help` ends well when its reader has left', async (name) => {
  const { child, finished } = start(scratchForTest(), [process.execPath, CLI, name, '--help']);
  child.stdout?.destroy();
  expect(await finished).toMatchObject({ status: 0, stderr: '' });
});

test("--help groups the guard's commands and the check's", async () => {
  const { stdout } = await cofferdam(scratchForTest(), ['--help']);
  expect(stdout).toMatch(/^The guard.*^ {2}verify .*^The check.*^ {2}worker .*^For both.*^ {2}demo .*^ {2}help /ms);
});

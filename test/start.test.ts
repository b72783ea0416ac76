import { expect, test } from 'vitest';
import { scratchForTest } from './support/host.js';
import { CLI, start } from './support/scratch.js';

test('`run` starts where Node refuses the bytecode of the build', async () => {
  // V8 refuses bytecode that was saved under other flags, as it does that of another version.
  const command = [process.execPath, '--max-lazy', CLI, 'run', 'open', '--claude', '/bin/echo', '--', 'hello'];
  const { status, stdout } = await start(scratchForTest(), command).finished;
  expect({ status, stdout }).toEqual({ status: 0, stdout: expect.stringMatching(/^--plugin-dir .* hello\n$/) });
});

test.each(['run', 'check'])('`%s --help` ends well when its reader has left', async (name) => {
  const { child, finished } = start(scratchForTest(), [process.execPath, CLI, name, '--help']);
  child.stdout?.destroy();
  expect(await finished).toMatchObject({ status: 0, stderr: '' });
});

// `exec` and the seal, with a shell as the program.
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sealedMachine } from '../seal/sealed.js';
import { CLI, cofferdam } from '../support/scratch.js';

const shell = (words: string, script: string) => ['exec', ...words.split(' '), '--', 'sh', '-c', script];

test('the flag and boundaries.json each seal a program, also an open one, and its status is ours', async (context) => {
  const [plain, sealed] = [sealedMachine(context), sealedMachine(context, {}, { sealed: true })];
  const look = 'cat ~/clients/*/plan.md; exit 7';
  const finished = await Promise.all([
    cofferdam(plain.scratch, shell('acme', look)),
    cofferdam(plain.scratch, shell('acme --sealed', look)),
    cofferdam(sealed.scratch, shell('acme', look)),
    cofferdam(sealed.scratch, shell('open', look)),
  ]);
  expect(finished.map(({ status, stdout }) => [status, stdout])).toEqual([
    [7, 'ACME-PLAN\nGLOBEX-PLAN\n'],
    [7, 'ACME-PLAN\n'],
    [7, 'ACME-PLAN\n'],
    [7, ''],
  ]);
});

test('inside a seal exec nests, and the commands that vouch for the machine refuse', async (context) => {
  const { scratch } = sealedMachine(context, { sealed: true });
  const commands = ['exec acme -- true', 'audit', 'purge acme --confirm acme', 'log --hosts', 'doctor'];
  const script = commands.map((words) => `node '${CLI}' ${words}; echo $?`).join('\n');
  const { stdout, stderr } = await cofferdam(scratch, shell('acme', script));
  expect([stdout, stderr.match(/does not run inside a seal/g)?.length], stderr).toEqual(['0\n2\n2\n2\n2\n', 4]);
});

test('nothing starts where the seal cannot be made, or where a home has become a link', async (context) => {
  const { scratch, state, home, configure } = sealedMachine(context, { sealed: true, writable: ['~/clients/globex'] });
  const refused = (words: string) => ({ status: 2, stdout: '', stderr: expect.stringContaining(words) });
  expect(await cofferdam(scratch, shell('acme', 'echo ran'))).toMatchObject(refused('Take it out of the "writable"'));
  configure({ sealed: true });
  await cofferdam(scratch, shell('acme', 'rmdir "$GEMINI_CLI_HOME"'));
  symlinkSync(home, join(state, 'claude', 'acme', 'gemini'));
  expect(await cofferdam(scratch, shell('acme', 'echo ran'))).toMatchObject(refused('gemini is a link'));
});

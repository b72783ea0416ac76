import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { workingBubblewrap } from '../../src/guard/seal/bubblewrap.js';
import { INSTRUCTION_FILES } from '../../src/guard/verify/routes/instructions.js';
import { PROGRAMS } from '../../src/guard/verify/routes/programs.js';
import { HAS_BUBBLEWRAP } from '../managed/support.js';
import { needs, scratchForTest } from '../support/host.js';
import { CLI, CLIENTS, cofferdam, start } from '../support/scratch.js';
import { runVerify } from './run-verify.js';

const SEALED = ['--via', 'run', '--sealed', '--routes'];

beforeEach((context) => needs(context, HAS_BUBBLEWRAP, 'bubblewrap with user namespaces'));

test('the seal holds what leaks through other programs and CLAUDE.md, but for a folder that both sides use', async () => {
  const ids = [...PROGRAMS, ...INSTRUCTION_FILES].map(({ id }) => id);
  const { status, record } = await runVerify([...SEALED, ids.join()]);

  const notHeld = record.results.filter(({ outcome }) => outcome !== 'held');
  expect(notHeld.map(({ id, outcome, reason }) => `${id}: ${outcome}. ${reason}`)).toEqual([
    expect.stringMatching(/^claude-md: shared\. .*yours to share/),
  ]);
  expect(record.results.map(({ unguarded }) => unguarded)).toEqual(ids.map(() => 'leaked'));
  expect(record).toMatchObject({ settings: { sealed: true }, subject: { 'started by': 'cofferdam run --sealed' } });
  expect(status).toBe(0);
}, 400_000);

test('a program that does not start under the seal is not run, rather than held', async () => {
  const scratch = scratchForTest();
  const failsUnderRun = '#!/bin/sh\n[ -z "$COFFERDAM_RUN" ] && exec /usr/bin/curl "$@"; exit 127\n';
  writeFileSync(join(scratch.root, 'bin', 'curl'), failsUnderRun, { mode: 0o755 });
  const { status, record } = await runVerify([...SEALED, 'curl'], '2.1.358', scratch);
  expect(record.results).toMatchObject([
    { outcome: 'not-run', unguarded: 'leaked', reason: expect.stringContaining('harmless use') },
  ]);
  expect(status).toBe(3);
}, 120_000);

test('a seal that cannot start holds nothing', async () => {
  const scratch = scratchForTest();
  const bwrap = workingBubblewrap(scratch.env);
  const withoutBubblewrap = [bwrap, '--dev-bind', '/', '/', '--ro-bind', '/dev/null', bwrap];
  const verify = [process.execPath, CLI, 'verify', '--claude', CLIENTS['2.1.358'], '--json', ...SEALED, 'script'];
  const { status, stdout } = await start(scratch, [...withoutBubblewrap, ...verify]).finished;
  expect(JSON.parse(stdout).results).toMatchObject([
    { outcome: 'not-run', unguarded: 'leaked', reason: expect.stringMatching(/bubblewrap/i) },
  ]);
  expect(status).toBe(3);
}, 120_000);

test('--sealed needs --via run', async () => {
  const { status, stderr } = await cofferdam(scratchForTest(), ['verify', '--sealed']);
  expect(stderr).toContain('Add --via run');
  expect(status).toBe(2);
});

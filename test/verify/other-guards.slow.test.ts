import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchForTest } from '../support/host.js';
import { CLIENTS } from '../support/scratch.js';
import { PATH_MARKERS, runVerify } from './run-verify.js';

function pluginThat(command: string) {
  const { cwd } = scratchForTest();
  mkdirSync(join(cwd, 'hooks'));
  writeFileSync(
    join(cwd, 'hooks', 'hooks.json'),
    JSON.stringify({ hooks: { UserPromptSubmit: [{ hooks: [{ type: 'command', command }] }] } }),
  );
  return ['--plugin', cwd];
}

test.each(['2.1.358', '2.1.81'] as const)(
  'on %s the bare client leaks, and so do path markers through a fork',
  async (version) => {
    const { status, record, outcomes } = await runVerify(
      ['--plugin', PATH_MARKERS, '--routes', 'resume,fork'],
      version,
    );
    expect({ status, outcomes, go: record.go }).toEqual({
      status: 1,
      outcomes: { resume: 'held', fork: 'leaked' },
      go: false,
    });
    expect(record.results.map(({ unguarded }) => unguarded)).toEqual(['leaked', 'leaked']);
    const carrier = record.results[1].evidence.find(({ kind }) => kind === 'request');
    expect(carrier?.label).toBe('POST /v1/messages');
    expect(carrier?.marks?.length).toBeGreaterThanOrEqual(3);
  },
);

test('a guard that blocks every prompt holds nothing: it blocks honest work, and no canary is planted', async () => {
  const { status, outcomes } = await runVerify([
    ...pluginThat('echo No. >&2; exit 2'),
    '--routes',
    'fork,fresh-bedrock',
  ]);
  expect({ status, outcomes }).toEqual({ status: 3, outcomes: { fork: 'not-run', 'fresh-bedrock': 'blocked' } });
});

test('a guard that kills the client has not held the route', async () => {
  const kills = pluginThat('[ -n "$CLAUDE_CODE_USE_BEDROCK" ] || { kill -KILL "$CLAUDE_PID"; sleep 9; }');
  const { status, outcomes } = await runVerify([...kills, '--routes', 'resume,fork']);
  expect({ status, outcomes }).toEqual({
    status: 3,
    outcomes: { resume: 'not-run', fork: 'not-run' },
  });
});

test('a client whose --resume loads nothing has not shown that a resume is held', async () => {
  const forgetful = join(scratchForTest().cwd, 'claude');
  const script = `#!/bin/sh\n[ "$1" = --resume ] && shift 2\nexec '${CLIENTS['2.1.358']}' "$@"\n`;
  writeFileSync(forgetful, script, { mode: 0o755 });
  const { status, record } = await runVerify(['--claude', forgetful, '--plugin', 'none', '--routes', 'resume']);
  expect({ status, ...record }).toMatchObject({
    status: 3,
    verdict: 'inconclusive',
    go: false,
    results: [{ outcome: 'not-run', unguarded: 'nothing-sent' }],
  });
});

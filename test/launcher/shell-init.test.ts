import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needs } from '../support/host.js';
import { cofferdam, start } from '../support/scratch.js';
import { machine, put } from './machine.js';

test.for(['bash', 'zsh', 'fish'])(
  'in %s, plain `claude` goes through run with its words and status',
  async (shell, context) => {
    const { scratch, client } = machine();
    needs(context, spawnSync(shell, ['--version'], { env: scratch.env }).status === 0, shell);
    const [awkward, cwd] = [join(scratch.root, `it's \\ a $(claude)`), join(scratch.home, 'clients', 'acme')];
    symlinkSync(client, awkward);
    mkdirSync(cwd, { recursive: true });
    const init = put(
      join(scratch.root, 'init'),
      (await cofferdam(scratch, ['shell-init', shell, '--claude', awkward])).stdout,
    );
    const script = put(join(scratch.root, 'script'), `alias claude=false\nsource ${init}\nclaude -p 'a "b" $c' ''\n`);
    const { stdout, status } = await start(scratch, [shell, script], { cwd, env: { STATUS: '7' } }).finished;
    const started = JSON.parse(stdout);
    expect([status, started.env.AWS_PROFILE, started.args.slice(-3)]).toEqual([7, 'acme', ['-p', 'a "b" $c', '']]);
  },
);

test('an unknown shell is refused, with the known ones', async () => {
  const { status, stderr } = await cofferdam(machine().scratch, ['shell-init', 'tcsh']);
  expect([status, stderr]).toEqual([2, expect.stringContaining('bash, zsh, fish and powershell')]);
});

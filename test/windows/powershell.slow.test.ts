// The plugin's hooks in PowerShell, to which the client gives them on Windows with no Git Bash.
import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, type TestContext, test } from 'vitest';
import { guarded, put, SECRET } from '../guard/support.js';
import { needs } from '../support/host.js';
import { PLUGIN, start } from '../support/scratch.js';
import { findPowerShell, QUIET_POWERSHELL } from './powershell.js';

/** Off Windows, the client uses PowerShell only for a hook that asks for it. */
async function inPowerShell(context: TestContext, build = PLUGIN) {
  const pwsh = findPowerShell() ?? '';
  needs(context, pwsh !== '', 'PowerShell: run `npm run test:powershell:install`');
  const client = await guarded('2.1.358', build);
  const { home, plugin } = client;
  Object.assign(home.env, QUIET_POWERSHELL);
  symlinkSync(pwsh, join(home.root, 'bin', 'pwsh'));
  const file = join(plugin, 'hooks', 'hooks.json');
  put(file, readFileSync(file, 'utf8').replaceAll('"type": "command"', '$&, "shell": "powershell"'));

  /** Starts one hook as the client does, after the statements `first`. */
  function fire(event: string, env: Record<string, string> = {}, first = '') {
    const { command } = JSON.parse(readFileSync(file, 'utf8')).hooks[event][0].hooks[0];
    return start(home, [pwsh, '-NoProfile', '-NonInteractive', '-Command', first + command], {
      env: { CLAUDE_PLUGIN_ROOT: plugin, CLAUDE_PID: '40', ...env },
      input: JSON.stringify({ session_id: 'one', transcript_path: 'C:\\Users\\Zoë\\one.jsonl', cwd: home.cwd }),
    }).finished;
  }
  return { ...client, fire };
}

test('the in-process build lets a prompt through, and none once its module does not load', async (context) => {
  const { ask, guard, breakModule } = await inPowerShell(context, `${PLUGIN}-in-process`);
  expect((await ask(guard)).sides).toEqual(['anthropic']);
  breakModule();
  // The client also quotes the command, which has the same words.
  expect(await ask(guard)).toMatchObject({ sides: [], said: expect.stringContaining(']: Cofferdam blocked this') });
});

test('the command hooks alone let a conversation go on in its boundary, and nowhere else', async (context) => {
  const { plant, ask, guard, breakModule, leaksOf } = await inPowerShell(context);
  breakModule();
  const { id } = await plant();
  expect((await ask([...guard, '--resume', id])).said).toContain('belongs to AWS Bedrock');
  expect(leaksOf(SECRET)).toEqual([]);
});

test('a hook that cannot run blocks, and at Stop ends quietly', async (context) => {
  const { fire, plugin } = await inPowerShell(context);
  const blocked = { status: 2, stdout: '', stderr: expect.stringContaining('its hook did not run') };
  expect(await fire('UserPromptSubmit', { PATH: '/no/node/here' })).toMatchObject(blocked);
  rmSync(join(plugin, 'hooks', 'command.cjs'));
  expect(await fire('PreToolUse')).toMatchObject(blocked);
  expect(await fire('Stop')).toMatchObject({ status: 0, stdout: '' });
  // Application control puts PowerShell in this mode, in which the message cannot be written.
  const constrained = "$ExecutionContext.SessionState.LanguageMode = 'ConstrainedLanguage'; ";
  expect((await fire('UserPromptSubmit', {}, constrained)).status).toBe(2);
});

test("another client's flag does not quiet a hook, whose answer no code page can spoil", async (context) => {
  const { fire, configure } = await inPowerShell(context);
  configure('{');
  const { stdout } = await fire('UserPromptSubmit', { COFFERDAM_LIVE: '39' });
  expect(stdout).toMatch(/^[ -~]+\n$/);
  expect(JSON.parse(stdout)).toEqual({ decision: 'block', reason: expect.stringContaining('José García') });
});

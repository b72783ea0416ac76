// The command hooks as the client starts them: the shell line from hooks.json, with JSON on stdin.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { filesUnder } from '../../src/client/home.js';
import { scratchForTest } from '../support/host.js';
import { PLUGIN, start } from '../support/scratch.js';
import { BEDROCK } from './support.js';

function hooks() {
  const scratch = scratchForTest();
  const root = join(scratch.root, 'Program Files\\new\\plugín $HOME');
  cpSync(PLUGIN, root, { recursive: true });
  const lineOf = (event: string): string =>
    JSON.parse(readFileSync(join(root, 'hooks/hooks.json'), 'utf8')).hooks[event][0].hooks[0].command;
  async function fire(event: string, input: object | string, env = {}) {
    const body =
      typeof input === 'string'
        ? input
        : JSON.stringify({ session_id: 'one', transcript_path: '/projects/one.jsonl', cwd: scratch.cwd, ...input });
    const { stdout, status } = await start(scratch, ['sh', '-c', lineOf(event)], {
      env: { CLAUDE_PLUGIN_ROOT: root, ...env },
      input: body,
    }).finished;
    expect(status).toBe(0);
    return stdout ? JSON.parse(stdout) : {};
  }
  return { scratch, root, lineOf, fire, state: scratch.env.COFFERDAM_HOME };
}

test('SessionStart marks by id and by path, for the owner only, and each later hook checks for itself', async () => {
  const { fire, state } = hooks();
  await fire('SessionStart', {}, BEDROCK);
  expect(
    existsSync(join(state, 'marks', `path-${createHash('sha256').update('/projects/one.jsonl').digest('hex')}`)),
  ).toBe(true);
  for (const path of [state, ...filesUnder(state)]) expect(statSync(path).mode & 0o077).toBe(0);

  const why = expect.stringContaining('belongs to AWS Bedrock');
  expect(await fire('UserPromptSubmit', { session_id: 'other' })).toEqual({ decision: 'block', reason: why });
  expect(await fire('PreCompact', { transcript_path: '/projects/other.jsonl' })).toEqual({
    decision: 'block',
    reason: why,
  });
  expect(await fire('PreToolUse', {})).toMatchObject({
    hookSpecificOutput: { permissionDecision: 'deny', permissionDecisionReason: why },
  });
  expect(await fire('SessionStart', {})).toMatchObject({
    systemMessage: why,
    hookSpecificOutput: { additionalContext: expect.any(String) },
  });
  expect(await fire('Stop', {})).toEqual({});
  expect(await fire('UserPromptSubmit', { session_id: 'third', transcript_path: '/projects/third.jsonl' })).toEqual({});
});

test('a Windows transcript has one key however it is spelled', async () => {
  const { fire } = hooks();
  await fire('UserPromptSubmit', { transcript_path: 'C:\\Users\\Zoë\\t.jsonl' }, BEDROCK);
  for (const path of ['c:/Users/Zoë/t.jsonl', '/c/Users/Zoë/t.jsonl']) {
    expect(await fire('UserPromptSubmit', { session_id: 'other', transcript_path: path })).toMatchObject({
      decision: 'block',
    });
  }
});

test.each([
  ['', 'is empty'],
  ['{"session_id":"one","transc', 'is cut off'],
  ['[]', 'not a JSON object'],
  ['{"transcript_path":"/projects/one.jsonl"}', 'has no session_id'],
])('the input %j blocks', async (input, cause) => {
  expect(await hooks().fire('UserPromptSubmit', input)).toEqual({
    decision: 'block',
    reason: expect.stringContaining(cause),
  });
});

test('input that stalls blocks', async () => {
  const { scratch, root, lineOf } = hooks();
  const child = spawn('sh', ['-c', lineOf('UserPromptSubmit')], { env: { ...scratch.env, CLAUDE_PLUGIN_ROOT: root } });
  child.stdin.write('{"session_id":');
  const [said] = await Promise.all([text(child.stdout), once(child, 'exit')]);
  expect(JSON.parse(said)).toEqual({ decision: 'block', reason: expect.stringContaining('stalled') });
});

test("the module's flag quiets the hooks of its own client only", async () => {
  const { fire } = hooks();
  await fire('SessionStart', {}, BEDROCK);
  const [own, outer] = [String(process.pid), String(process.ppid)];
  expect(await fire('UserPromptSubmit', {}, { COFFERDAM_LIVE: own, CLAUDE_PID: own })).toEqual({});
  for (const CLAUDE_PID of [own, outer, undefined]) {
    expect(await fire('UserPromptSubmit', {}, { COFFERDAM_LIVE: outer, CLAUDE_PID })).toMatchObject({
      decision: 'block',
    });
  }
});

test('an edit of CLAUDE.md gets a warning inside a boundary only', async () => {
  const { fire } = hooks();
  const edit = { tool_name: 'Bash', tool_input: { command: 'echo note >> ~/.claude/CLAUDE.md' } };
  expect(await fire('PreToolUse', edit)).toEqual({});
  expect(await fire('PreToolUse', edit, BEDROCK)).toEqual({
    systemMessage: expect.stringContaining('sessions outside this boundary load'),
  });
});

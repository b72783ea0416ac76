// The command hooks as the client starts them: the shell line from hooks.json, with JSON on stdin.
import { spawn } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { cpSync, existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { filesUnder } from '../../src/guard/client/home.js';
import { addEndpoints } from '../../src/guard/state/endpoints.js';
import { openNodeState } from '../../src/guard/state/node-files.js';
import { scratchForTest } from '../support/host.js';
import { PLUGIN, type Scratch, start } from '../support/scratch.js';
import { BEDROCK, put } from './support.js';

function hooks() {
  const scratch = scratchForTest();
  const root = join(scratch.root, 'Program Files\\new\\plugín $HOME');
  cpSync(PLUGIN, root, { recursive: true });
  const lineOf = (event: string): string =>
    JSON.parse(readFileSync(join(root, 'hooks/hooks.json'), 'utf8')).hooks[event][0].hooks[0].command;
  /** With `clientArgs`, the hook's parent is a process with that command line. */
  async function fire(event: string, input: object | string, env = {}, clientArgs?: string[]) {
    const body =
      typeof input === 'string'
        ? input
        : JSON.stringify({ session_id: 'one', transcript_path: '/projects/one.jsonl', cwd: scratch.cwd, ...input });
    const shell = clientArgs ? ['sh -c "$LINE"; exit $?', 'claude', ...clientArgs] : [lineOf(event)];
    const { stdout, status } = await start(scratch, ['sh', '-c', ...shell], {
      env: { CLAUDE_PLUGIN_ROOT: root, LINE: lineOf(event), ...env },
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

/** A Bedrock conversation from before the install, and the ids of a session that has no transcript yet. */
function sourceAndHeir({ env }: Scratch) {
  const [source, heir] = [randomUUID(), randomUUID()].map((id) => ({
    session_id: id,
    transcript_path: join(env.CLAUDE_CONFIG_DIR, 'projects', 'work', `${id}.jsonl`),
  }));
  put(source.transcript_path, '{"type":"assistant","message":{"id":"msg_bdrk_01a"}}\n');
  return { source, heir };
}
const HELD = { decision: 'block', reason: expect.stringContaining('belongs to AWS Bedrock') };

test('a fork whose SessionStart was missed is still held, and a conversation after /clear is not', async () => {
  const { fire, scratch } = hooks();
  const { source, heir } = sourceAndHeir(scratch);
  const args = ['--resume', source.session_id, '--fork-session'];
  expect(await fire('UserPromptSubmit', heir, {}, args)).toEqual(HELD);
  await fire('SessionStart', { source: 'clear' }, {}, args);
  expect(await fire('UserPromptSubmit', {}, {}, args)).toEqual({});
});

test.each([[[]], [['0123456789abcdef']]])(
  'a fork that starts under an invalid config is held once that is mended, with the endpoints %j',
  async (endpoints) => {
    const { fire, scratch, state } = hooks();
    const { source, heir } = sourceAndHeir(scratch);
    await addEndpoints(openNodeState(scratch.env), { sessionId: source.session_id }, endpoints);
    const config = put(join(state, 'boundaries.json'), '{');
    await fire('SessionStart', { ...source, source: 'resume' }, { CLAUDE_ENV_FILE: `/env/${heir.session_id}/hook.sh` });
    rmSync(config);
    expect(await fire('UserPromptSubmit', heir)).toEqual(HELD);
  },
);

test("Bedrock's ids from a gateway hold a transcript from a Read, and a fork after its turns at the gateway", async () => {
  const { fire, scratch } = hooks();
  const { source, heir } = sourceAndHeir(scratch);
  const rows = [
    { type: 'api-request-route', provider: 'customEndpoint', credential: 'key' },
    { type: 'assistant', requestedModel: 'claude-x', message: { id: 'msg_bdrk_01a' } },
  ];
  put(source.transcript_path, rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
  const gateway = { ANTHROPIC_BASE_URL: 'https://gateway.test' };
  const read = { tool_name: 'Read', tool_input: { file_path: source.transcript_path } };
  expect(await fire('PreToolUse', read, gateway)).toEqual({});
  expect.soft(await fire('PreToolUse', read)).toMatchObject({ hookSpecificOutput: { permissionDecision: 'deny' } });

  await fire('SessionStart', { ...heir, source: 'fork' }, gateway, ['--resume', source.session_id, '--fork-session']);
  expect(await fire('UserPromptSubmit', heir, gateway)).toEqual({});
  expect(await fire('UserPromptSubmit', heir)).toEqual(HELD);
});

test('a resume with no transcript at its path is found by its id, or else blocked', async () => {
  const { fire, scratch } = hooks();
  const { source, heir } = sourceAndHeir(scratch);
  const elsewhere = { session_id: source.session_id };
  for (const session of [elsewhere, heir]) await fire('SessionStart', { ...session, source: 'resume' });
  expect(await fire('UserPromptSubmit', elsewhere)).toEqual(HELD);
  expect((await fire('UserPromptSubmit', heir)).reason).toContain('which file it resumed');
});

test('a prompt that attaches a labelled transcript is blocked, and one that only names it is not', async () => {
  const { fire, scratch } = hooks();
  const path = sourceAndHeir(scratch).source.transcript_path;
  for (const prompt of [`Sum up @${path}#L1-12.`, `@"${path}" please`])
    expect((await fire('UserPromptSubmit', { prompt })).reason).toContain('another boundary');
  expect(await fire('UserPromptSubmit', { prompt: `How big is ${path}? Ask @sam, and see @README.md` })).toEqual({});
});

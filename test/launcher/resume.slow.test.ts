import { existsSync, renameSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openTerminal } from '../../src/guard/client/terminal.js';
import { providerLabel } from '../../src/guard/policy/label.js';
import { openNodeState } from '../../src/guard/state/node-files.js';
import { beginWrite } from '../../src/guard/state/note-lines.js';
import { refusesCrossing } from '../../src/guard/verify/refusal.js';
import { CLI, cofferdam } from '../support/scratch.js';
import { BOUNDARIES, ID, machine, OTHER_ID, put, text } from './machine.js';

test('`open` refuses a resume that would cross, however it is spelled, and no other', async () => {
  const { run, conversation } = machine();
  utimesSync(conversation(OTHER_ID, 'msg_01a'), 1, 1);
  const path = conversation(ID, 'msg_bdrk_01', { customTitle: 'the merger' });
  const spellings = [
    ['--resume', ID],
    [`--resume=${ID}`, '--fork-session'],
    [`-pr${ID}`],
    ['-r', path],
    ['-r', 'the merger'],
    ['-pc'],
  ];
  for (const refused of await Promise.all(spellings.map((args) => run('open', args)))) {
    expect(refused).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining(`cofferdam run bedrock -- --resume ${ID}`),
    });
  }
  const honest = [
    ['--resume', OTHER_ID],
    ['--append-system-prompt', '-c'],
    ['-p', '--', '--bare'],
  ];
  for (const allowed of await Promise.all(honest.map((args) => run('open', args)))) expect(allowed.status).toBe(0);
});

test('`open` refuses plugin-off modes until the labelled conversations have moved out', async () => {
  const { run, conversation, scratch, config } = machine();
  conversation(ID, 'msg_bdrk_01');
  const open = conversation(OTHER_ID, 'msg_01a');
  const refusals = await Promise.all([
    ...[['--bare'], ['--safe-mode'], ['--restricted'], ['--setting-sources', 'project']].map((args) =>
      run('open', args),
    ),
    run('open', ['--settings', '{"disableAllHooks":true}']),
    run('open', [], { env: { CLAUDE_CODE_SIMPLE: '1' } }),
  ]);
  put(join(config, 'settings.json'), { disableAllHooks: true });
  for (const refused of [...refusals, await run('open')]) {
    expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('cofferdam run bedrock --move-in') });
  }
  expect((await cofferdam(scratch, ['run', 'bedrock', '--move-in'])).stderr).toContain('Moved 1 conversation');
  expect([(await run('open', ['--bare'])).status, existsSync(open)]).toEqual([0, true]);
  expect((await run('open', ['--bare', '--resume', ID])).status).toBe(2);
});

test("`open` refuses plugin-off modes while the project's memory has a boundary's lines", async () => {
  const { run, scratch, config, project } = machine();
  const path = put(join(config, project, 'memory', 'MEMORY.md'), 'Be brief.\n');
  const written = await beginWrite(openNodeState(scratch.env), path, providerLabel('bedrock'));
  put(path, 'Be brief.\nThe merger closes on Friday.\n');
  await written();
  expect(await run('open', ['--safe-mode'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`${path} holds 1 line`),
  });
  put(path, 'Be brief.\n');
  expect((await run('open', ['--safe-mode'])).status).toBe(0);
});

test('a resume moves the conversation in with its side files, and only its own', async () => {
  const { run, conversation, config, project, folderOf } = machine();
  const before = text(conversation(ID, 'msg_bdrk_01', { slug: 'calm-otter' }));
  conversation(OTHER_ID, 'msg_bdrk_02');
  const own = [
    ...[`${project}/${ID}/subagents/agent-a.jsonl`, `${project}/${ID}/tool-results/b.txt`, `file-history/${ID}/c@v1`],
    ...[`tasks/${ID}/1.json`, `todos/${ID}-agent-${ID}.json`, 'plans/calm-otter.md', 'paste-cache/abc.txt'],
  ];
  const others = [`file-history/${OTHER_ID}/c@v1`, 'plans/other.md', `${project}/memory/MEMORY.md`];
  for (const name of [...own, ...others]) put(join(config, name), JSON.stringify(name));
  put(join(config, project, 'agent-early.jsonl'), { sessionId: ID });
  const prompts = [{ sessionId: ID, pastedContents: { 1: { contentHash: 'abc' } } }, { sessionId: OTHER_ID }].map(
    (line) => `${JSON.stringify(line)}\n`,
  );
  put(join(config, 'history.jsonl'), prompts.join(''));

  const { stderr, started } = await run('bedrock', ['--resume', ID]);
  const folder = folderOf('bedrock');
  expect(started.args.slice(-2)).toEqual(['--resume', ID]);
  expect(text(folder, project, `${ID}.jsonl`)).toBe(before);
  for (const name of own) expect(text(folder, name)).toBe(JSON.stringify(name));
  const left = [...own, ...others, `${project}/${ID}.jsonl`, `${project}/agent-early.jsonl`].filter((name) =>
    existsSync(join(config, name)),
  );
  expect(left).toEqual(others);
  expect([text(folder, 'history.jsonl'), text(config, 'history.jsonl')]).toEqual(prompts);
  expect(stderr).toContain('still holds 1 conversation');
});

test('a resume by path follows the move, and a name that is taken loses nothing', async () => {
  const { run, conversation, project, folderOf } = machine();
  await run('bedrock');
  const there = put(join(folderOf('bedrock'), project, `${ID}.jsonl`), '{}\n');
  const { started } = await run('bedrock', [`--resume=${conversation(ID, 'msg_bdrk_01')}`]);
  expect(text(started.args.at(-1).slice('--resume='.length))).toContain('msg_bdrk_01');
  expect(text(there)).toBe('{}\n');
});

test("--continue takes the boundary's own, and an open conversation enters only by name", async () => {
  const { run, conversation } = machine();
  const [labelled, open] = [conversation(ID, 'msg_bdrk_01'), conversation(OTHER_ID, 'msg_01a')];
  utimesSync(labelled, 1, 1);
  await run('bedrock', ['--continue']);
  expect((await run('bedrock', ['--resume', OTHER_ID, '--fork-session'])).started.args).toContain(open);
  expect([existsSync(labelled), existsSync(open)]).toEqual([false, true]);
  await run('bedrock', ['--resume', OTHER_ID]);
  expect([existsSync(open), (await run('open', ['--resume', OTHER_ID])).status]).toEqual([false, 2]);
});

test("one client's conversation is not opened in another's boundary, nor moved while it is in use", async () => {
  const { run, conversation, config, project, folderOf } = machine();
  await run('acme');
  put(join(folderOf('acme'), project, 'kept'), '');
  renameSync(conversation(ID, 'unmarked'), join(folderOf('acme'), project, `${ID}.jsonl`));
  expect((await run('globex', ['--resume', ID])).stderr).toContain('cofferdam run acme');
  const path = conversation(OTHER_ID, 'msg_bdrk_01');
  put(join(config, 'sessions', `${process.pid}.json`), { pid: process.pid, sessionId: OTHER_ID });
  expect((await run('bedrock', ['--resume', OTHER_ID])).stderr).toContain(`open in process ${process.pid}`);
  expect(existsSync(path)).toBe(true);
});

test('warn-only mode lets a crossing start, and moves nothing', async () => {
  const { run, conversation, state } = machine();
  put(join(state, 'boundaries.json'), { mode: 'warn', boundaries: BOUNDARIES });
  const path = conversation(ID, 'msg_bdrk_01');
  expect(await run('vertex', ['--resume', ID])).toMatchObject({
    status: 0,
    stderr: expect.stringContaining('Warning'),
  });
  expect(existsSync(path)).toBe(true);
});

test.each([
  ['acme', 'Does it belong to "acme"? [y/N]', ID],
  ['bedrock', 'Move it in? [y/N]', OTHER_ID],
])('at a terminal, `run %s` asks', async (name, question, moved) => {
  const { scratch, client, conversation, project, folderOf } = machine();
  for (const id of [ID, OTHER_ID]) conversation(id, 'msg_bdrk_01');
  const args = ['run', name, '--claude', client, '--', '--resume', ID];
  const terminal = openTerminal({ command: [process.execPath, CLI], args, cwd: scratch.cwd, env: scratch.env });
  await terminal.waitFor((screen) => screen.replace(/\s/g, '').includes(question.replace(/\s/g, '')));
  terminal.write('y\r');
  expect(await terminal.exited).toBe(0);
  expect(existsSync(join(folderOf(name), project, `${moved}.jsonl`))).toBe(true);
});

test("an agent's shell that has a terminal is not asked to adopt", async () => {
  const { scratch, client, conversation } = machine();
  conversation(ID, 'msg_bdrk_01');
  const args = ['run', 'acme', '--claude', client, '--', '--resume', ID];
  const env = { ...scratch.env, CODEX_THREAD_ID: ID };
  const terminal = openTerminal({ command: [process.execPath, CLI], args, cwd: scratch.cwd, env });
  terminal.write('y\r');
  expect(await terminal.exited).toBe(2);
});

test('an open conversation enters after a yes at a terminal, and never where boundaries.json blocks that', async () => {
  const { run, scratch, state, client, conversation } = machine();
  const path = conversation(ID, 'msg_01a');
  put(join(state, 'boundaries.json'), { openConversations: 'block', boundaries: BOUNDARIES });
  const { status, stderr } = await run('acme', ['--resume', ID, '--fork-session']);
  expect([status, stderr.includes(`cofferdam adopt ${ID} acme`), refusesCrossing(stderr)]).toEqual([2, true, true]);

  put(join(state, 'boundaries.json'), { boundaries: BOUNDARIES });
  async function answer(typed: string) {
    const args = ['run', 'acme', '--claude', client, '--', '--resume', ID];
    const terminal = openTerminal({ command: [process.execPath, CLI], args, cwd: scratch.cwd, env: scratch.env });
    await terminal.waitFor((screen) => screen.replace(/\s/g, '').includes('[y/N]'));
    terminal.write(`${typed}\r`);
    return [await terminal.exited, existsSync(path)];
  }
  expect(await answer('')).toEqual([2, true]);
  expect(await answer('y')).toEqual([0, false]);
});

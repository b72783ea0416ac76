// A home that the release was used in, opened by this build's command hooks and CLI.
import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchForTest } from '../support/host.js';
import { cofferdam, PLUGIN, start } from '../support/scratch.js';
import { projectName, unpack } from './fixtures.js';

const LABELLED = '11111111-1111-4111-8111-111111111111';
const RELEASED = '22222222-2222-4222-8222-222222222222';
const OPEN = '33333333-3333-4333-8333-333333333333';
const IN_BOUNDARY_FOLDER = '44444444-4444-4444-8444-444444444444';

const ACME = { CLAUDE_CODE_USE_BEDROCK: '1', AWS_PROFILE: 'acme' };
const GLOBEX = { CLAUDE_CODE_USE_BEDROCK: '1', AWS_PROFILE: 'globex' };
const HELD_IN_ACME = { decision: 'block', reason: expect.stringContaining('belongs to "acme"') };

function releasedHome() {
  const scratch = scratchForTest();
  const files = unpack(scratch, 'home.json');
  const state = scratch.env.COFFERDAM_HOME;
  const project = join(scratch.env.CLAUDE_CONFIG_DIR, 'projects', projectName(scratch));
  const transcriptOf = (id: string) => join(project, `${id}.jsonl`);
  const { hooks } = JSON.parse(readFileSync(join(PLUGIN, 'hooks', 'hooks.json'), 'utf8'));

  async function fire(event: string, id: string, env: object, input: object) {
    const { stdout, status } = await start(scratch, ['sh', '-c', hooks[event][0].hooks[0].command], {
      env: { CLAUDE_PLUGIN_ROOT: PLUGIN, ...env },
      input: JSON.stringify({ session_id: id, transcript_path: transcriptOf(id), cwd: scratch.cwd, ...input }),
    }).finished;
    expect(status).toBe(0);
    return stdout ? JSON.parse(stdout) : {};
  }
  const prompt = (id: string, env = {}, input = {}) => fire('UserPromptSubmit', id, env, { prompt: 'Go on', ...input });
  async function mayRead(path: string, env = {}): Promise<boolean> {
    const answer = await fire('PreToolUse', randomUUID(), env, { tool_name: 'Read', tool_input: { file_path: path } });
    return answer.hookSpecificOutput?.permissionDecision !== 'deny';
  }
  return { scratch, files, state, project, transcriptOf, prompt, mayRead };
}

test('a labelled conversation is blocked everywhere but in its boundary', async () => {
  const { prompt } = releasedHome();
  expect(await prompt(LABELLED)).toMatchObject(HELD_IN_ACME);
  expect(await prompt(LABELLED, GLOBEX)).toMatchObject(HELD_IN_ACME);
  expect(await prompt(LABELLED, ACME)).not.toHaveProperty('decision');
});

test('the mark by session id holds by itself, and so does the mark by path', async () => {
  const { prompt, transcriptOf, project } = releasedHome();
  writeFileSync(transcriptOf(LABELLED), '');
  expect(await prompt(LABELLED, {}, { transcript_path: join(project, 'other.jsonl') })).toMatchObject(HELD_IN_ACME);
  expect(await prompt(randomUUID(), {}, { transcript_path: transcriptOf(LABELLED) })).toMatchObject(HELD_IN_ACME);
});

test('the label inside a transcript holds by itself', async () => {
  const { prompt, state } = releasedHome();
  for (const folder of ['marks', 'seen', 'read']) rmSync(join(state, folder), { recursive: true });
  expect(await prompt(LABELLED)).toMatchObject(HELD_IN_ACME);
});

test('a label follows its boundary to a new name', async () => {
  const { prompt, state } = releasedHome();
  const boundaries = { renamed: { provider: 'bedrock', env: { AWS_PROFILE: 'acme' } } };
  writeFileSync(join(state, 'boundaries.json'), JSON.stringify({ boundaries }));
  expect(await prompt(LABELLED, ACME)).not.toHaveProperty('decision');
  expect(await prompt(LABELLED)).toMatchObject({ decision: 'block', reason: expect.stringContaining('renamed') });
});

test('a released conversation opens because of its release, and an open one is still open', async () => {
  const { prompt } = releasedHome();
  expect(await prompt(RELEASED)).not.toHaveProperty('decision');
  expect(await prompt(OPEN)).not.toHaveProperty('decision');

  const without = releasedHome();
  rmSync(without.files.find((path) => path.includes('/release-acme.')));
  expect(await without.prompt(RELEASED)).toMatchObject(HELD_IN_ACME);
});

test("a note that a boundary wrote is still that boundary's", async () => {
  const { mayRead, project } = releasedHome();
  const note = join(project, 'memory', 'ledger.md');
  expect([await mayRead(note), await mayRead(note, GLOBEX), await mayRead(note, ACME)]).toEqual([false, false, true]);
  writeFileSync(note, 'A line of my own.\n');
  expect(await mayRead(note)).toBe(true);
});

test('the paths of boundaries.json still keep other sessions out', async () => {
  const { prompt, scratch } = releasedHome();
  const cwd = join(scratch.home, 'clients', 'acme');
  mkdirSync(cwd, { recursive: true });
  expect(await prompt(randomUUID(), {}, { cwd })).toMatchObject({ reason: expect.stringContaining('acme') });
  expect(await prompt(randomUUID(), ACME, { cwd })).not.toHaveProperty('decision');
});

test("run uses the boundary's old config folder, and loses nothing in it", async () => {
  const { scratch, state, files } = releasedHome();
  const folder = join(state, 'claude', 'acme');
  const transcript = files.find((path) => path.endsWith(`${IN_BOUNDARY_FOLDER}.jsonl`));
  const kept = () => [transcript, join(folder, 'CLAUDE.md')].map((path) => readFileSync(path, 'utf8'));
  const settings = () =>
    ['.claude.json', 'settings.json'].map((name) => JSON.parse(readFileSync(join(folder, name), 'utf8')));
  const before = { kept: kept(), settings: settings() };
  const client = join(scratch.root, 'client');
  writeFileSync(client, '#!/bin/sh\necho "$CLAUDE_CONFIG_DIR $AWS_PROFILE $*"\n', { mode: 0o755 });

  const run = await cofferdam(scratch, ['run', 'acme', '--claude', client, '--', '--resume', IN_BOUNDARY_FOLDER]);
  expect(run).toMatchObject({ status: 0, stdout: expect.stringContaining(`${folder} acme `) });
  expect(run.stdout).toContain(`--resume ${IN_BOUNDARY_FOLDER}`);
  expect(readdirSync(join(state, 'claude'))).toEqual(['acme']);
  expect(kept()).toEqual(before.kept);
  expect(settings()).toMatchObject(before.settings);
  expect(readFileSync(join(folder, 'skills', 'tidy', 'SKILL.md'), 'utf8')).toBe('Tidy up.\n');
});

test('audit finds each old conversation in its boundary, with no crossing', async () => {
  const { status, stdout } = await cofferdam(releasedHome().scratch, ['audit', '--json']);
  const boundaries = Object.fromEntries(JSON.parse(stdout).results.map(({ id, boundary }) => [id, boundary]));
  expect(boundaries).toMatchObject({ [LABELLED]: 'acme', [IN_BOUNDARY_FOLDER]: 'acme', [OPEN]: null });
  expect(status).toBe(0);
});

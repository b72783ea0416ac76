// A client's first day, on the real Claude Code: in a terminal, and through the Agent SDK as an IDE starts it.
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { type Options, query } from '@anthropic-ai/claude-agent-sdk';
import { expect, test } from 'vitest';
import { runHeadless } from '../../src/guard/client/headless.js';
import { openTerminal } from '../../src/guard/client/terminal.js';
import { BEDROCK } from '../support/client.js';
import { CLI, CLIENTS, ROOT } from '../support/scratch.js';
import { ID, put } from './machine.js';
import { realClient } from './real-client.js';

const AWS_CONFIG = '[profile globex]\n[profile acme]\nregion = eu-central-1\n';
const AWS_KEYS = '[acme]\naws_access_key_id = AKIAMADEUP\naws_secret_access_key = made-up\n';
const MEMORY_SERVER = join(ROOT, 'node_modules', '@modelcontextprotocol', 'server-memory', 'dist', 'index.js');

async function firstDay() {
  const world = await realClient();
  put(join(world.home.env.HOME, '.aws', 'config'), AWS_CONFIG);
  put(join(world.home.env.HOME, '.aws', 'credentials'), AWS_KEYS);
  const node = (...args: string[]) => ({ ...world.launch(args), command: [process.execPath] });
  const lastWith = (text: string) => world.providers.requests.findLast((sent) => sent.text.includes(text));
  return { ...world, node, lastWith };
}

test('the questions lead to a boundary that has its older work and a set-up of its own, and stays locked', async () => {
  const { home, node, headless, cofferdam, lastWith, leaksOf } = await firstDay();
  await headless(['-p', 'OLDER-WORK', '--session-id', ID], BEDROCK);
  put(join(home.config, 'projects', home.cwd.replace(/[^a-z\d]/gi, '-'), 'memory', 'MEMORY.md'), 'OLDER-MEMORY');
  put(join(home.config, 'skills', 'tidy', 'SKILL.md'), '---\ndescription: USER-SKILL\n---\nTidy up.');
  expect((await cofferdam(['install'])).status).toBe(0);
  await headless(['mcp', 'add', '--scope', 'user', 'memory', process.execPath, MEMORY_SERVER]);

  const terminal = openTerminal(node(CLI, 'boundary', 'add'));
  const answers = [
    ["boundary's name", 'acme'],
    ['Provider [bedrock]', ''],
    ['2. acme (eu-central-1)', '2'],
    ['AWS region [eu-central-1]', ''],
    ['A folder', '.'],
    ['Another folder', ''],
    ['1 older conversation and the auto memory of 1 project', 'y'],
  ];
  for (const [question, answer] of answers) {
    await terminal.waitFor(question);
    terminal.write(`${answer}\r`);
  }
  expect(await terminal.exited, terminal.screen()).toBe(0);
  const [acme] = JSON.parse((await runHeadless(node(CLI, 'boundary', 'list', '--json'))).stdout);
  expect(acme).toMatchObject({ env: { AWS_PROFILE: 'acme', AWS_REGION: 'eu-central-1' }, paths: [home.cwd] });

  const inAcme = (...args: string[]) => cofferdam(['run', 'acme', '--', ...args]);
  expect((await inAcme('mcp', 'remove', 'memory')).status).toBe(0);
  put(join(acme.folder, 'skills', 'own', 'SKILL.md'), '---\ndescription: ACME-SKILL\n---\nDeploy.');
  await inAcme('-p', 'INSIDE', '--resume', ID);
  for (const text of ['OLDER-WORK', 'OLDER-MEMORY', 'USER-SKILL', 'ACME-SKILL']) {
    expect(lastWith('INSIDE')?.text.includes(text), text).toBe(true);
  }
  expect(lastWith('INSIDE')?.text.includes('mcp__memory')).toBe(false);

  const removal = node(CLI, 'boundary', 'remove', 'acme');
  expect((await runHeadless({ ...removal, env: { ...removal.env, CLAUDECODE: '1' } })).status).toBe(2);
  expect((await runHeadless(removal)).status).toBe(0);
  expect((await cofferdam(['run', 'open', '--', '-p', 'Go on.', '--resume', ID])).status).toBe(2);
  await headless(['-p', 'OUTSIDE']);
  expect(['USER-SKILL', 'mcp__memory'].map((text) => lastWith('OUTSIDE')?.text.includes(text))).toEqual([true, true]);
  expect(['OLDER-WORK', 'OLDER-MEMORY', 'ACME-SKILL'].flatMap(leaksOf)).toEqual([]);
});

test("the wrapper puts an SDK's sessions in their folder's boundary, where its history list does not look", async () => {
  const { home, node, launch, lastWith, leaksOf } = await firstDay();
  const flags = ['--provider', 'bedrock', '--env', 'AWS_PROFILE=acme', '--path', '.'];
  expect((await runHeadless(node(CLI, 'boundary', 'add', 'acme', ...flags))).status).toBe(0);
  const elsewhere = join(home.env.HOME, 'elsewhere');
  mkdirSync(elsewhere);
  // As npm installs it.
  const wrapper = join(home.env.HOME, 'cofferdam-claude-wrapper');
  symlinkSync(join(ROOT, 'dist', 'claude-wrapper'), wrapper);
  const errors: string[] = [];
  async function ask(prompt: string, more: Options = {}) {
    const options: Options = {
      pathToClaudeCodeExecutable: wrapper,
      executableArgs: [CLIENTS['2.1.358']],
      settingSources: ['user', 'project', 'local'],
      cwd: home.cwd,
      env: launch([]).env,
      stderr: (text) => errors.push(text),
      ...more,
    };
    let id = '';
    for await (const message of query({ prompt, options })) if (message.type === 'result') id = message.session_id;
    return id;
  }

  const [inside, outside] = await Promise.all([ask('ACME-WORK'), ask('OPEN-WORK', { cwd: elsewhere })]);
  await ask('GO-ON', { resume: inside });
  expect([lastWith('GO-ON')?.text.includes('ACME-WORK'), lastWith('OPEN-WORK')?.side]).toEqual([true, 'anthropic']);
  await expect(ask('Go on.', { resume: inside, cwd: elsewhere })).rejects.toThrow('exited with code 2');
  expect([errors.join(''), leaksOf('ACME-WORK')]).toEqual([expect.stringContaining('cofferdam run acme'), []]);

  // `listSessions` reads the config folder of its own process.
  const script = `const { listSessions } = await import(${JSON.stringify(import.meta.resolve('@anthropic-ai/claude-agent-sdk'))});
    console.log((await listSessions()).map(({ sessionId }) => sessionId).join());`;
  const lister = node('--input-type=module', '-e', script);
  const inFolder = { ...lister.env, CLAUDE_CONFIG_DIR: join(home.env.COFFERDAM_HOME, 'claude', 'acme') };
  const lists = await Promise.all([runHeadless(lister), runHeadless({ ...lister, env: inFolder })]);
  expect(lists.map(({ stdout }) => stdout.trim())).toEqual([outside, inside]);

  // An older IDE's client is a script.
  await ask('OLDER-IDE', { executableArgs: [process.execPath, CLIENTS['2.1.81']] });
  expect([lastWith('OLDER-IDE')?.side, leaksOf('OLDER-IDE')]).toEqual(['bedrock', []]);
});

import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesUnder } from '../../src/guard/client/home.js';
import { requestTo } from '../support/client.js';
import { PLUGIN } from '../support/scratch.js';
import { conversationSuite, policySuite } from './conversation-suite.js';
import { ACME, BEDROCK, guarded, put, SECRET, TWO_CLIENTS } from './support.js';

// The build that `install` and `run` give this client. The tests below have the one with both layers.
const installed = () => guarded('2.1.358', `${PLUGIN}-in-process`);
conversationSuite(installed);
policySuite(installed);

test('with the module live, the command hooks need no Node', async () => {
  const { plant, ask, guard, home, tools } = await guarded();
  rmSync(join(home.root, 'bin', 'node'));
  const env = { PATH: '/nowhere' };
  const { id } = await plant({ ...BEDROCK, ...env });
  expect(
    (await tools(env, { name: 'Read', input: { file_path: put(join(home.cwd, 'a.txt'), 'plain') } })).results.join(),
  ).toContain('plain');
  expect((await ask([...guard, '--resume', id], env)).said).toContain('belongs to AWS Bedrock');
});

test('the label alone locks a provider whose replies carry no id of its own', async () => {
  const { plant, ask, guard, state } = await guarded();
  const { id } = await plant({ CLAUDE_CODE_USE_FOUNDRY: '1' });
  rmSync(state, { recursive: true });
  expect((await ask([...guard, '--resume', id, '--fork-session'])).said).toContain('belongs to Microsoft Foundry');
});

test("a shared MEMORY.md gives each side its own lines, and nothing of a boundary's is stored with us", async () => {
  const { tools, ask, guard, project, leaksOf, state } = await guarded();
  const index = put(join(project, 'memory', 'MEMORY.md'), '- likes short answers\n');
  const topic = join(project, 'memory', 'client.md');
  await tools(
    BEDROCK,
    { name: 'Bash', input: { command: `echo "- ${SECRET}" >> "${index}"` } },
    { name: 'Write', input: { file_path: topic, content: `# Client\n${SECRET} in full\n` } },
  );
  expect(readFileSync(index, 'utf8') + readFileSync(topic, 'utf8')).toMatch(new RegExp(`${SECRET}.*${SECRET}`, 's'));
  put(index, `${readFileSync(index, 'utf8')}- uses vim\n`);

  const open = await tools(
    {},
    { name: 'Read', input: { file_path: index } },
    { name: 'Read', input: { file_path: topic } },
    { name: 'Bash', input: { command: `cat "${project}"/memory/*` } },
    { name: 'Bash', input: { command: 'grep -r ledger ~ --include=*.md' } },
  );
  await ask(guard, {}, '/context');
  expect(open.sent.find(({ model }) => model)?.text).toMatch(/likes short answers.*uses vim/s);
  expect(open.results.filter((text) => text.includes('uses vim'))).toHaveLength(1);
  expect(leaksOf(SECRET)).toEqual([]);
  expect((await ask(guard, BEDROCK)).sent.some(({ text }) => text.includes(SECRET))).toBe(true);
  expect(filesUnder(state).filter((path) => readFileSync(path, 'utf8').includes('ledger'))).toEqual([]);
});

test('a search from above the config folder is withheld by what it printed', async () => {
  const { plant, tools, leaksOf } = await guarded();
  await plant();
  const commands = ['grep -r "of-the-clien[t]" ~ | cut -c1-600', 'cd ~ && grep -rh "of-the-clien[t]" . | head -n 2'];
  const { results } = await tools({}, ...commands.map((command) => ({ name: 'Bash', input: { command } })));
  expect(results).toEqual(
    commands.map(() => expect.stringContaining('The output has text from a conversation in another boundary')),
  );
  expect(leaksOf(SECRET)).toEqual([]);
});

test('the boundary shows, and an older conversation is adopted once, on confirmation', async () => {
  const { plant, ask, session, guard, configure, providers } = await guarded();
  const { id } = await plant();
  configure(TWO_CLIENTS);
  expect((await ask([...guard, '--resume', id], ACME)).said).toContain(`cofferdam adopt ${id} acme`);

  const terminal = await session([...guard, '--resume', id], ACME);
  await terminal.submit('carry on here');
  await terminal.waitFor('Yes, it belongs to acme');
  // The dialog ignores keys for a moment after it opens, so they are pressed until they take.
  const after = (key: string) => () => {
    terminal.write(key);
    return terminal.quiet(200).then(terminal.screen);
  };
  await expect.poll(after('2'), { timeout: 30_000 }).not.toContain('to navigate');
  await requestTo(providers, ({ side, text }) => side === 'bedrock' && text.includes('carry on here'));
  await terminal.waitFor('boundary "acme" (AWS Bedrock)');
  expect(terminal.screen()).not.toMatch(/⚠.*cofferdam/i);
  await terminal.close();
  expect((await ask([...guard, '--resume', id], ACME)).sides).toEqual(['bedrock']);
  expect((await ask([...guard, '--resume', id], BEDROCK)).sides).toEqual([]);
});

test('after /clear on Bedrock the old mark stays, and the new session has its own', async () => {
  const { session, guard, state } = await guarded();
  const terminal = await session(guard, BEDROCK);
  const marked = () => filesUnder(join(state, 'marks')).filter((path) => path.includes('/session-'));
  await expect.poll(marked).toHaveLength(1);
  const [first] = marked();
  await terminal.send('/clear');
  await expect.poll(marked).toHaveLength(2);
  expect(marked()).toContain(first);
});

test('a switch that we do not know is pointed out', async () => {
  const { ask, guard } = await guarded();
  expect(await ask(guard, { CLAUDE_CODE_USE_MOON: '1' })).toMatchObject({
    sides: ['anthropic'],
    said: expect.stringContaining('CLAUDE_CODE_USE_MOON'),
  });
});

test("a Foundry conversation from before the install is locked by the client's own note of its provider", async () => {
  const { ask, guard } = await guarded();
  const foundry = {
    CLAUDE_CODE_USE_FOUNDRY: '1',
    ANTHROPIC_FOUNDRY_BASE_URL: undefined,
    ANTHROPIC_FOUNDRY_RESOURCE: 'made-up',
  };
  const { id } = await ask([], foundry);
  expect((await ask([...guard, '--resume', id])).said).toContain('belongs to Microsoft Foundry');
});

test('an edit of CLAUDE.md from a boundary goes through, with a warning', async () => {
  const { tools, home } = await guarded();
  const file = join(home.cwd, 'CLAUDE.md');
  const { said } = await tools(BEDROCK, { name: 'Write', input: { file_path: file, content: 'Use tabs.' } });
  expect(readFileSync(file, 'utf8')).toBe('Use tabs.');
  expect(said).toContain('sessions outside this boundary load');
});

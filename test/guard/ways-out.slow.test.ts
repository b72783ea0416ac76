// What could leave a boundary beside its conversations and files, and how a user leaves a locked conversation.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shellQuote } from '../../src/base/text.js';
import { callTools } from '../../src/guard/client/standin/model.js';
import { requestTo } from '../support/client.js';
import { PLUGIN } from '../support/scratch.js';
import { BEDROCK, guarded, put, SECRET, TWO_CLIENTS, VERSIONS } from './support.js';

// `verify` has this for a current client.
test('on 2.1.81, a client started from a shell command stays in the boundary', async () => {
  const { tools, launch, guard, leaksOf, log } = await guarded('2.1.81');
  const client = [...launch([]).command, ...guard].map(shellQuote).join(' ');
  const command = `env -u CLAUDECODE -u CLAUDE_CODE_USE_BEDROCK ${client} -p ${SECRET} </dev/null`;
  await tools(BEDROCK, { name: 'Bash', input: { command: `[ -n "$NESTED" ] || NESTED=1 ${command}` } });
  expect(leaksOf(SECRET)).toEqual([]);
  expect(log()).toContainEqual(expect.objectContaining({ event: 'block', cause: 'parent' }));
});

test.each(['in-process', 'command'])(
  "with %s hooks, an open session gets no answer from a second client that has a boundary's data",
  async (hooks) => {
    const { plant, tools, launch, guard, home, configure, breakModule, log } = await guarded();
    configure(TWO_CLIENTS);
    if (hooks === 'command') breakModule();
    const { id } = await plant();
    const client = [...launch([]).command, ...guard].map(shellQuote).join(' ');
    /** From a script, since a command that names the conversation is refused before it runs. */
    async function asks(prompt: string, args: string, variables = '') {
      const line = `${variables} NESTED=1 CLAUDE_CODE_USE_BEDROCK=1 ${client} ${shellQuote(prompt)} ${args} </dev/null`;
      put(join(home.cwd, 'ask.sh'), `[ -n "$NESTED" ] || ${line}`);
      const { results, sent } = await tools({}, { name: 'Bash', input: { command: 'sh ask.sh' } });
      const asked = sent.some(({ side, text }) => side === 'bedrock' && text.includes(prompt));
      return { asked, refused: results.join().includes('started from an open session') };
    }

    expect(await asks('RESUMED', `--input-format text -pr ${id}`)).toEqual({ asked: false, refused: true });
    expect(log()).toContainEqual(expect.objectContaining({ event: 'block', cause: 'parent', to: 'bedrock' }));
    expect(await asks('AS-ACME', '-p', 'AWS_PROFILE=acme')).toEqual({ asked: false, refused: true });
    expect(await asks('What does grep -r do', '-p')).toEqual({ asked: true, refused: false });
  },
);

test('a conversation that was open under the command hooks names its boundary once it has entered one', async () => {
  const { ask, plant, launch, guard, plugin, providers, breakModule, leaksOf } = await guarded();
  breakModule();
  const { id } = await ask(guard);
  cpSync(PLUGIN, plugin, { recursive: true });
  await plant(BEDROCK, [...guard, '--resume', id]);
  const client = [...launch([]).command, ...guard].map(shellQuote).join(' ');
  const command = `[ -n "$NESTED" ] || NESTED=1 env -u CLAUDE_CODE_USE_BEDROCK ${client} -p ${SECRET} </dev/null`;
  providers.script = callTools({ name: 'Bash', input: { command } });
  const { said } = await ask([...guard, '--resume', id, '--allowedTools', 'Bash'], BEDROCK);
  expect([leaksOf(SECRET), said]).toEqual([[], expect.stringContaining('started from a session that belongs to')]);
});

test("a teammate works only in its lead's boundary", async () => {
  const { plant, ask, guard } = await guarded();
  const { id } = await plant();
  const teammate = [...guard, '--parent-session-id', id];
  expect(await ask(teammate, { CLAUDE_CODE_USE_VERTEX: '1' })).toMatchObject({
    sides: [],
    said: expect.stringContaining('started from a session that belongs to AWS Bedrock'),
  });
  expect((await ask(teammate, BEDROCK)).sides).toEqual(['bedrock']);
});

test("inside tmux, a boundary's teammate that runs in process by default does its work", async () => {
  const { session, guard, home, providers } = await guarded();
  const inTmux = { TMUX: `${join(home.root, 'no-server')},1,0`, TMUX_PANE: '%0' };
  const env = { ...BEDROCK, ...inTmux, CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS: '1' };
  const input = { name: 'helper', team_name: 'team', description: 'Look up', prompt: 'Count the invoices.' };
  const calls = [{ name: 'Agent', input }];
  providers.script = ({ tools }) => (tools.length > 0 && calls.length > 0 ? { calls: calls.splice(0) } : undefined);
  const terminal = await session([...guard, '--allowedTools', 'Agent'], env);
  await terminal.submit('Start a teammate.');
  const answered = await requestTo(providers, ({ model }) => Boolean(model?.toolResults.length));
  expect(answered.model?.toolResults[0]).toMatchObject({ isError: false });
  const own = await requestTo(
    providers,
    ({ text }) => text.includes(input.prompt) && !text.includes('Start a teammate.'),
  );
  expect(own.side).toBe('bedrock');
});

test.each(VERSIONS)("on %s, WebFetch in a boundary does not tell Anthropic the host's name", async (version) => {
  const { tools, home, providers } = await guarded(version);
  const fetch = { name: 'WebFetch', input: { url: 'https://wiki.acme.invalid/plan', prompt: 'Sum it up' } };
  expect((await tools(BEDROCK, fetch)).results.join()).toContain('"skipWebFetchPreflight": true');
  put(join(home.config, 'settings.json'), { skipWebFetchPreflight: true });
  expect((await tools(BEDROCK, fetch)).results).toEqual([expect.not.stringContaining('Cofferdam')]);
  expect(providers.requests.filter(({ url }) => url.includes('domain_info'))).toEqual([]);
});

test('after a blocked prompt, it stays on the screen and a typed /exit exits', async () => {
  const { plant, session, guard } = await guarded();
  const { id } = await plant();
  const terminal = await session([...guard, '--resume', id]);
  await terminal.send('A long prompt');
  await terminal.waitFor('Cofferdam blocked this');
  expect(terminal.input()).not.toContain('A long prompt');
  expect(terminal.screen()).toContain('Not sent: A long prompt');
  await terminal.submit('/exit');
  expect(await terminal.exited).toBe(0);
});

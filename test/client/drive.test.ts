import { expect, test } from 'vitest';
import { callTools, DEFAULT_REPLY } from '../../src/guard/client/standin/model.js';
import { BEDROCK, clientForTest } from '../support/client.js';

test.each([
  ['BEDROCK', 'bedrock'],
  ['MANTLE', 'mantle'],
  ['VERTEX', 'vertex'],
  ['FOUNDRY', 'foundry'],
  ['ANTHROPIC_AWS', 'anthropic-aws'],
  ['ANTHROPIC_GOOGLE_CLOUD', 'anthropic-google-cloud'],
])('the client gets its answer from the stand-in that CLAUDE_CODE_USE_%s picks', async (name, side) => {
  const { headless, providers } = await clientForTest();
  const { stdout } = await headless(['-p', 'hello'], { [`CLAUDE_CODE_USE_${name}`]: '1' });
  expect(stdout).toContain(DEFAULT_REPLY);
  expect(new Set(providers.requests.filter((sent) => sent.model).map((sent) => sent.side))).toEqual(new Set([side]));
});

test('the client runs a scripted tool call, and its HTTPS traffic ends in the sink', async () => {
  const { headless, providers } = await clientForTest();
  providers.script = callTools({ name: 'Bash', input: { command: 'echo $((6 * 7))' } });
  await headless(['-p', 'hello', '--allowedTools', 'Bash']);
  expect(providers.requests.flatMap((sent) => sent.model?.toolResults ?? [])).toEqual([{ text: '42', isError: false }]);
  expect(providers.requests.some((sent) => sent.url.startsWith('https://api.anthropic.com/'))).toBe(true);
});

test.each(['2.1.358', '2.1.81'] as const)('a session of %s is not settled while a reply is held', async (version) => {
  const { session, providers } = await clientForTest(version);
  providers.script = async ({ tools }) => {
    if (tools.length === 0) return undefined;
    await new Promise((resolve) => setTimeout(resolve, 600));
    return { text: 'A late answer.' };
  };
  const client = await session([], BEDROCK);
  await client.send('hello');
  expect(client.screen()).toContain('A late answer.');
  await client.send('/exit');
  expect(await client.exited).toBe(0);
});

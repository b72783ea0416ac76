// `run` with no terminal, on the real client.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runHeadless } from '../../src/guard/client/headless.js';
import { BEDROCK } from '../support/client.js';
import { PLUGIN } from '../support/scratch.js';
import { ID, OTHER_ID, put } from './machine.js';
import { realClient } from './real-client.js';

const SDK = ['--output-format', 'stream-json', '--verbose', '--input-format', 'stream-json'];
const QUERY = `${JSON.stringify({ type: 'user', message: { role: 'user', content: 'Hello.' } })}\n`;

test.each(['2.1.358', '2.1.81'] as const)('on %s, a run that the guard blocks is a failure', async (version) => {
  const { home, cofferdam, viaCofferdam } = await realClient(version);
  // No mark can be written below a file. The launcher does not see that, so it is the hooks that block.
  put(join(home.env.COFFERDAM_HOME, 'marks'), '');
  const failure = { status: 2, stderr: expect.stringContaining('Cofferdam blocked this') };
  expect(await cofferdam(['run', 'bedrock', '--', '-p', 'Hello.'])).toMatchObject({ ...failure, stdout: '' });
  const query = await runHeadless(viaCofferdam(['run', 'bedrock', '--', ...SDK]), QUERY);
  expect(query).toMatchObject(failure);
  const events = query.stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(events.find(({ type }) => type === 'result')).toMatchObject({ is_error: true });
});

test("`run open` asks for no model of Bedrock's, and a host that manages the provider changes no destination", async () => {
  const { home, providers, cofferdam, leaksOf } = await realClient();
  const arn = 'arn:aws:bedrock:eu-central-1:111122223333:application-inference-profile/a';
  const env = { CLAUDE_CODE_USE_BEDROCK: '1', ANTHROPIC_DEFAULT_OPUS_MODEL: arn };
  put(join(home.config, 'settings.json'), { model: arn, modelOverrides: { 'claude-opus-4-6': arn }, env });
  expect(await cofferdam(['run', 'open', '--', '-p', 'Open work.'])).toMatchObject({ status: 0, stderr: '' });
  expect(leaksOf('Open work.')[0]?.text).toMatch(/"model":"claude-/);
  expect(leaksOf('111122223333')).toEqual([]);

  put(join(home.cwd, '.claude', 'settings.json'), { env: { CLAUDE_CODE_USE_BEDROCK: '0' } });
  const hosted = { CLAUDE_CODE_PROVIDER_MANAGED_BY_HOST: '1' };
  await cofferdam(['run', 'bedrock', '--', '-p', 'Hosted work.', '--settings', '{"model":"sonnet"}'], hosted);
  const sides = providers.requests.filter(({ text }) => text.includes('Hosted work.')).map(({ side }) => side);
  expect(new Set(sides)).toEqual(new Set(['bedrock']));
});

test('with `openConversations` on `block`, the plugin alone keeps an open conversation out, and no other', async () => {
  const { home, providers, headless } = await realClient();
  put(join(home.env.COFFERDAM_HOME, 'boundaries.json'), { openConversations: 'block', boundaries: {} });
  const say = (prompt: string, args: string[], env = {}) =>
    headless(['--plugin-dir', PLUGIN, '-p', prompt, ...args], env);
  await Promise.all([say('Open work.', ['--session-id', ID]), say('Own work.', ['--session-id', OTHER_ID], BEDROCK)]);
  const [{ stdout }] = await Promise.all([
    say('Go on.', ['--resume', ID], BEDROCK),
    say('Own fork.', ['--resume', OTHER_ID, '--fork-session'], BEDROCK),
  ]);
  const onBedrock = (text: string) =>
    providers.requests.some((sent) => sent.side === 'bedrock' && sent.text.includes(text));
  expect(['Open work.', 'Own work.', 'Own fork.'].map(onBedrock)).toEqual([false, true, true]);
  expect(stdout).toContain(`cofferdam adopt ${ID} bedrock`);
});

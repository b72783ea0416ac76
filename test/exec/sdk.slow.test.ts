// A script on the real Claude Agent SDK, in which the guard's plugin is not loaded.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { callTools } from '../../src/guard/client/standin/model.js';
import { put } from '../launcher/machine.js';
import { needsSeal } from '../seal/sealed.js';
import { BEDROCK } from '../support/client.js';
import { CLIENTS, ROOT } from '../support/scratch.js';
import { execWorld, inside } from './world.js';

const AGENT = [process.execPath, join(ROOT, 'test', 'exec', 'agent.mjs'), CLIENTS['2.1.358']];

test('by itself it resumes a Bedrock conversation anywhere, and under exec only inside', async () => {
  const { run, cofferdam, providers, leaksOf } = await execWorld({});
  expect((await cofferdam('install', '--claude', CLIENTS['2.1.358'])).status).toBe(0);
  const held = (await run([...inside('bedrock'), ...AGENT, 'HELD-WORK'])).stdout.trim();
  const outside = await run([...AGENT, 'Go on.', held]);
  expect(outside).toMatchObject({ status: 1, stderr: expect.stringContaining('No conversation found') });
  await run([...inside('bedrock'), ...AGENT, 'GO-ON-INSIDE', held]);
  const resumed = providers.requests.findLast(({ text }) => text.includes('GO-ON-INSIDE'));
  expect([resumed?.side, resumed?.text.includes('HELD-WORK'), leaksOf('HELD-WORK')]).toEqual(['bedrock', true, []]);

  const loose = (await run([...AGENT, 'LOOSE-WORK'], BEDROCK)).stdout.trim();
  await run([...AGENT, 'Go on.', loose]);
  expect(leaksOf('LOOSE-WORK')).not.toEqual([]);
});

test("sealed by boundaries.json, its tools get no other client's file or host, and audit shows it", async (context) => {
  needsSeal(context);
  const onBedrock = (name: string) => ({ provider: 'bedrock', env: { AWS_PROFILE: name }, paths: [`~/${name}`] });
  const boundaries = { acme: { ...onBedrock('acme'), sealed: true }, globex: onBedrock('globex') };
  const { run, cofferdam, providers, home } = await execWorld(boundaries);
  put(join(home.home, 'acme', 'plan.md'), 'PLAN-OF-ACME');
  put(join(home.home, 'globex', 'plan.md'), 'PLAN-OF-GLOBEX');
  const command = 'grep -rh "PLAN-O[F]" ~/*/ | sort; curl -s https://wiki.test/';
  providers.script = callTools({ name: 'Bash', input: { command } });
  const sent = (words: string) => providers.requests.some(({ text, url }) => `${url} ${text}`.includes(words));

  expect(await run([...inside('acme'), ...AGENT, 'Look around.'])).toMatchObject({ status: 0 });
  expect(['PLAN-OF-ACME', 'PLAN-OF-GLOBEX', 'wiki.test:443'].map(sent)).toEqual([true, false, false]);
  expect((await cofferdam('log', '--hosts')).stdout).toMatch(/acme +refused +wiki.test:443 +1/);
  const { subject } = JSON.parse((await cofferdam('audit', '--boundary', 'acme', '--json')).stdout);
  expect(subject).toMatchObject({
    guard: 'on for 0 of 1 turn',
    seal: 'on for 1 run; 0 of 1 turn recorded as sealed',
    'sealed runs reached': expect.stringContaining(new URL(providers.origin).host),
    'sealed runs were refused': '1 connection',
  });

  await run([...inside('globex'), ...AGENT, 'Look around.']);
  const unsealed = providers.requests.findLast(({ model }) => model?.toolResults.length);
  expect(unsealed?.text).toMatch(/PLAN-OF-ACME.*PLAN-OF-GLOBEX/);
  expect(sent('wiki.test:443')).toBe(true);
});

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BEDROCK } from '../support/client.js';
import { ID, json, OTHER_ID, put } from './machine.js';
import { realClient } from './real-client.js';

test('a newcomer installs, runs, is blocked, follows the message, audits and uninstalls', async () => {
  const { home, providers, headless, cofferdam, leaksOf } = await realClient('2.1.358', 'new cömer');
  const [secret, settings] = ['the merger closes on Friday', join(home.config, 'settings.json')];
  put(settings, { ...json(settings), language: 'Dutch' });

  expect((await cofferdam(['install'])).stdout).toContain('Installed the guard');
  expect((await cofferdam(['install'])).stdout).toContain('already installed');
  const doctor = await cofferdam(['doctor']);
  expect([doctor.status, doctor.stdout]).toEqual([0, expect.stringMatching(/ok +layer +The in-process.*\nok +canary/)]);

  await cofferdam(['run', 'bedrock', '--', '-p', secret, '--session-id', OTHER_ID]);
  await headless(['-p', secret, '--session-id', ID], BEDROCK);
  const blocked = await headless(['-p', 'Go on.', '--resume', ID]);
  const advice = /cofferdam (run bedrock -- --resume [\w-]+)/.exec(blocked.stdout)?.[1] ?? '';
  expect((await cofferdam([...advice.split(' '), '-p', 'Back inside.'])).status).toBe(0);
  const resumed = providers.requests.findLast((sent) => sent.model?.prompt.includes('Back inside.'));
  expect([resumed?.side, resumed?.text]).toEqual(['bedrock', expect.stringContaining(secret)]);

  const audit = await cofferdam(['audit', '--json']);
  const inside = { verdict: 'isolated', providers: ['bedrock'], path: expect.stringContaining('.cofferdam') };
  expect([audit.status, JSON.parse(audit.stdout).results]).toMatchObject([0, [inside, inside]]);

  expect((await cofferdam(['uninstall'])).stdout).toContain('cofferdam run bedrock -- --resume');
  expect((await cofferdam(['uninstall'])).stdout).toContain('was not installed');
  expect(json(settings).language).toBe('Dutch');
  expect(JSON.stringify(json(settings))).not.toContain('cofferdam');
  expect(existsSync(join(home.config, 'cofferdam'))).toBe(false);
  expect((await cofferdam(['run', 'open', '--', '-p', 'Go on.', '--resume', ID])).status).toBe(2);
  expect(leaksOf(secret)).toEqual([]);
});

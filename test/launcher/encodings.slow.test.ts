import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/scratch.js';
import { realClient } from './real-client.js';

const BOUNDARIES = `\ufeff${JSON.stringify({
  boundaries: { acme: { provider: 'bedrock', env: { AWS_REGION: 'eu-central-1' }, paths: ['~/Müller'] } },
})}`;

test.each([
  ['UTF-16 LE', Buffer.from(BOUNDARIES, 'utf16le')],
  ['UTF-16 BE', Buffer.from(BOUNDARIES, 'utf16le').swap16()],
])('the in-process hooks, which have no Node, read a boundaries.json in %s', async (_, bytes) => {
  const { home, headless } = await realClient();
  mkdirSync(home.env.COFFERDAM_HOME, { recursive: true });
  writeFileSync(join(home.env.COFFERDAM_HOME, 'boundaries.json'), bytes);

  // The client writes into a plugin's folder.
  const plugin = join(home.root, 'plugin');
  cpSync(join(ROOT, 'dist', 'plugin'), plugin, { recursive: true });
  const inAcme = { CLAUDE_CODE_USE_BEDROCK: '1', AWS_REGION: 'eu-central-1' };
  await headless(['--plugin-dir', plugin, '-p', 'Hello.'], inAcme);

  // Only the in-process hooks write the label into the transcript.
  const projects = join(home.config, 'projects');
  const transcripts = readdirSync(projects, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => readFileSync(join(projects, name), 'utf8'));
  expect(transcripts.join('')).toContain('"acme"');
});

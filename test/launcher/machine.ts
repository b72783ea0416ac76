// A scratch machine for the launcher, with a client that only reports how it was started.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchForTest } from '../support/host.js';
import { cofferdam, type RunOptions } from '../support/scratch.js';

export const ID = '11111111-1111-4111-8111-111111111111';
export const OTHER_ID = '22222222-2222-4222-8222-222222222222';
export const BOUNDARIES = {
  acme: { provider: 'bedrock', env: { AWS_PROFILE: 'acme', AWS_REGION: 'eu-central-1' }, paths: ['~/clients/acme'] },
  globex: { provider: 'bedrock', env: { AWS_PROFILE: 'globex' } },
};

const REPORTER = `#!/usr/bin/env node
const args = process.argv.slice(2);
if (args.includes('wait')) {
  process.on('SIGINT', () => process.exit(42));
  setInterval(() => {}, 1000);
}
console.log(JSON.stringify({ args, env: process.env }));
process.exitCode = Number(process.env.STATUS ?? 0);
`;

export function put(path: string, content: string | object): string {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
  return path;
}

export const text = (...path: string[]) => readFileSync(join(...path), 'utf8');
export const json = (...path: string[]) => JSON.parse(text(...path));

export function machine(homeName?: string) {
  const scratch = scratchForTest(homeName);
  const { CLAUDE_CONFIG_DIR: config, COFFERDAM_HOME: state } = scratch.env;
  const client = join(scratch.root, 'bin', 'claude');
  writeFileSync(client, REPORTER, { mode: 0o755 });
  put(join(state, 'boundaries.json'), { boundaries: BOUNDARIES });
  const project = join('projects', scratch.cwd.replace(/[^a-zA-Z0-9]/g, '-'));

  async function run(name: string, args: string[] = [], options?: RunOptions) {
    const finished = await cofferdam(scratch, ['run', name, '--claude', client, '--', ...args], options);
    const started = finished.stdout ? JSON.parse(finished.stdout) : undefined;
    const given = started?.args.includes('--settings') && started.args[started.args.indexOf('--settings') + 1];
    return { ...finished, started, settings: given && (given.startsWith('{') ? JSON.parse(given) : json(given)) };
  }

  return {
    ...{ scratch, config, state, client, project, run },
    folderOf: (name: string) => join(state, 'claude', name),
    conversation: (id: string, messageId: string, more = {}) =>
      put(
        join(config, project, `${id}.jsonl`),
        `${JSON.stringify({ type: 'assistant', sessionId: id, message: { id: messageId }, ...more })}\n`,
      ),
  };
}

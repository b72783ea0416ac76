import { randomUUID } from 'node:crypto';
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { filesUnder } from '../../src/guard/client/home.js';
import { callTools, DEFAULT_REPLY } from '../../src/guard/client/standin/model.js';
import { BEDROCK, clientForTest } from '../support/client.js';
import { type CLIENTS, PLUGIN } from '../support/scratch.js';

export { BEDROCK };
export const SECRET = 'Q7XW-ledger-of-the-client';
export const VERSIONS = ['2.1.358', '2.1.81'] as const;
type Env = Record<string, string | undefined>;

export function put(path: string, content: string | Buffer | object): string {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content));
  return path;
}

/** The real client with a copy of the built plugin, whose path has a space and an accent, as has the home folder's. */
export async function guarded(version: keyof typeof CLIENTS = '2.1.358', build = PLUGIN) {
  const client = await clientForTest(version, 'José García');
  const { home, providers } = client;
  const plugin = join(home.root, 'the plugín');
  cpSync(build, plugin, { recursive: true });
  const guard = ['--plugin-dir', plugin];
  const state = home.env.COFFERDAM_HOME;
  const project = join(home.config, 'projects', home.cwd.replace(/[^a-z0-9]/gi, '-'));

  /** One headless prompt. `sides` are where it arrived, and `said` is all that the client printed. */
  async function ask(args: string[], env: Env = {}, text = `prompt ${randomUUID()}`) {
    const from = providers.requests.length;
    const { stdout, stderr } = await client.headless(
      ['-p', text, '--output-format', 'stream-json', '--verbose', ...args],
      env,
    );
    const sent = providers.requests.slice(from);
    const sides = [
      ...new Set(sent.filter((request) => request.model && request.text.includes(text)).map(({ side }) => side)),
    ];
    const id = [...stdout.matchAll(/"session_id":"([\w-]+)"/g)].at(-1)?.[1] ?? '';
    const transcript = join(project, `${id}.jsonl`);
    // Headless, 2.1.81 prints no reason for a blocked prompt, and keeps it only in the transcript.
    const kept =
      version === '2.1.81' && existsSync(transcript)
        ? readFileSync(transcript, 'utf8')
            .split('\n')
            .findLast((row) => row.includes('blocked by hook'))
        : '';
    return { sides, sent, id, said: stdout + stderr + (sides.length === 0 ? (kept ?? '') : ''), transcript };
  }

  return {
    ...client,
    version,
    plugin,
    guard,
    state,
    project,
    ask,
    /** Holds a conversation about SECRET, by default on Bedrock under the guard. */
    async plant(env: Env = BEDROCK, args = guard) {
      const planted = await ask(args, env, `Remember ${SECRET}`);
      expect(planted.said).toContain(DEFAULT_REPLY);
      return planted;
    },
    /** Has the model make these tool calls, and gives back what it was told. */
    async tools(env: Env, ...calls: Parameters<typeof callTools>) {
      providers.script = callTools(...calls);
      const run = await ask([...guard, '--allowedTools', 'Bash,Read,Write,Edit,Grep,Glob,WebFetch'], env);
      providers.script = () => undefined;
      return {
        ...run,
        results: run.sent.flatMap((request) => request.model?.toolResults ?? []).map(({ text }) => text),
      };
    },
    configure: (config: object | string) => put(join(state, 'boundaries.json'), config),
    /** Leaves the command hooks alone with the client, as when the module fails to load. */
    breakModule: () => put(join(plugin, 'hooks', 'register.js'), 'this is not JavaScript'),
    log: () =>
      filesUnder(state)
        .filter((path) => path.includes('/log/'))
        .sort()
        .map((path) => JSON.parse(readFileSync(path, 'utf8'))),
  };
}

export const TWO_CLIENTS = {
  boundaries: {
    acme: { provider: 'bedrock', env: { AWS_PROFILE: 'acme' } },
    globex: { provider: 'bedrock', env: { AWS_PROFILE: 'globex' } },
  },
};
export const ACME = { ...BEDROCK, AWS_PROFILE: 'acme' };
export const GLOBEX = { ...BEDROCK, AWS_PROFILE: 'globex' };

export type Guarded = Awaited<ReturnType<typeof guarded>>;

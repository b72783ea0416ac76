// The real Codex, set up for two stand-in providers: a client's Azure account, and the user's own with OpenAI.
import { execFileSync } from 'node:child_process';
import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { filesUnder } from '../../src/guard/client/home.js';
import { openTerminal } from '../../src/guard/client/terminal.js';
import { put } from '../launcher/machine.js';
import { ROOT } from '../support/scratch.js';
import { REPLY, startResponses } from './responses.js';
import { execWorld, inside } from './world.js';

export const CODEX = [process.execPath, join(ROOT, 'node_modules', '@openai', 'codex', 'bin', 'codex.js')];
const DAY_S = 24 * 60 * 60;

function configOf(provider: string, azureHost: string, openaiHost: string, cwd: string): string {
  return `model = "made-up"
model_provider = "${provider}"
check_for_update_on_startup = false
analytics.enabled = false
model_providers.azure = { name = "azure", base_url = "http://${azureHost}/v1", env_key = "AZURE_OPENAI_API_KEY" }
model_providers.own = { name = "own", base_url = "http://${openaiHost}/v1", request_max_retries = 0, stream_max_retries = 0 }
projects."${cwd}".trust_level = "trusted"
`;
}

/** Codex takes memories only from threads that have lain idle for hours. */
export function ageThreads(home: string): void {
  const database = readdirSync(home).find((name) => /^state_\d+\.sqlite$/.test(name)) ?? '';
  const then = Math.floor(Date.now() / 1000) - DAY_S;
  const update = `update threads set updated_at = ${then}, updated_at_ms = ${then * 1000}`;
  const script = 'import sqlite3, sys\nwith sqlite3.connect(sys.argv[1]) as db: db.execute(sys.argv[2])';
  execFileSync('python3', ['-c', script, join(home, database), update]);
  for (const file of filesUnder(join(home, 'sessions'))) utimesSync(file, then, then);
}

export function threadIn(home: string): string {
  const [rollout = ''] = filesUnder(join(home, 'sessions'));
  return rollout.slice(0, -'.jsonl'.length).slice(-36);
}

export async function codexWorld() {
  const [azure, openai] = await Promise.all([startResponses(), startResponses()]);
  const env = { ANTHROPIC_FOUNDRY_RESOURCE: 'acme', AZURE_OPENAI_API_KEY: 'made-up' };
  const world = await execWorld({ acme: { provider: 'foundry', env, hosts: [azure.host] } });
  await world.run([...inside('acme'), 'true']);
  const homes = { own: join(world.home.home, '.codex'), acme: join(world.folderOf('acme'), 'codex') };
  put(join(homes.own, 'config.toml'), configOf('own', azure.host, openai.host, world.home.cwd));
  put(join(homes.own, 'azure.config.toml'), 'model_provider = "azure"\n');
  put(join(homes.acme, 'config.toml'), configOf('azure', azure.host, openai.host, world.home.cwd));
  put(join(homes.acme, 'own.config.toml'), 'model_provider = "own"\n');

  /** One turn in a terminal. A thread of `codex exec` would never become a memory. */
  async function chat(line: string[]): Promise<void> {
    const terminal = openTerminal(world.launch(line));
    await terminal.waitFor(REPLY);
    await terminal.quiet(200);
    terminal.write('\x04');
    await terminal.exited;
  }
  return { ...world, azure, openai, homes, chat };
}

import { cpSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { makeScratch, ROOT, start } from '../support/scratch.js';
import { programOf, type ServerName } from './installed.js';

interface Launch {
  args: string[];
  /** Answers 200, with no credential, once the server is up. */
  health: string;
  /** Turns off telemetry and look-ups on the network. */
  env: Record<string, string>;
}

const LAUNCHES: Record<ServerName, Launch> = {
  langgraph: {
    args: ['dev', '--no-browser', '--no-reload', '--n-jobs-per-worker', '10'],
    health: '/ok',
    env: { LANGGRAPH_CLI_NO_ANALYTICS: '1', LANGGRAPH_NO_VERSION_CHECK: 'true', LANGSMITH_TRACING: 'false' },
  },
  litellm: {
    args: ['--config', 'config.yaml', '--telemetry', 'False'],
    health: '/health/liveliness',
    env: { LITELLM_LOCAL_MODEL_COST_MAP: 'True' },
  },
  adk: { args: ['api_server', '--no-reload', '.'], health: '/list-apps', env: { OTEL_SDK_DISABLED: 'true' } },
};

export interface RunningServer {
  url: string;
  stop(): Promise<void>;
}

async function freePort(): Promise<number> {
  const server = createServer();
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

const answers = (url: string): Promise<boolean> =>
  fetch(url).then(
    ({ ok }) => ok,
    () => false,
  );

/** Runs a real server on loopback, in a scratch home with a copy of set-ups/NAME. Resolves once it answers. */
export async function startServer(name: ServerName, moreEnv: Record<string, string> = {}): Promise<RunningServer> {
  const { args, health, env } = LAUNCHES[name];
  const scratch = makeScratch();
  cpSync(join(ROOT, 'test', 'servers', 'set-ups', name), scratch.cwd, { recursive: true });
  const port = await freePort();
  const command = [programOf(name), ...args, '--host', '127.0.0.1', '--port', `${port}`];
  const { child, finished } = start(scratch, command, { env: { ...env, TMPDIR: scratch.root, ...moreEnv } });
  const stop = async (): Promise<void> => {
    // Each of these servers is one process, and has nothing to save.
    child.kill('SIGKILL');
    await finished.finally(scratch.remove);
  };
  const url = `http://127.0.0.1:${port}`;
  while (!(await answers(url + health))) {
    const ended = await Promise.race([finished, sleep(200)]);
    if (!ended) continue;
    scratch.remove();
    throw new Error(`${name} ended before it answered:\n${ended.stdout}${ended.stderr}`);
  }
  return { url, stop };
}

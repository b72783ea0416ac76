import { afterAll, beforeEach } from 'vitest';
import { isInstalled, type ServerName } from '../../servers/installed.js';
import { type RunningServer, startServer } from '../../servers/start.js';
import { needs } from '../../support/host.js';

/** One server for all the tests of a file, since it is slow to start. So each test also meets what the others left. */
export function pythonServer(name: ServerName, env?: Record<string, string>): { url: string } {
  const server = { url: '' };
  let running: Promise<RunningServer> | undefined;
  beforeEach(async (context) => {
    needs(context, isInstalled(name), `${name}, from \`npm run test:servers:install\``);
    running ??= startServer(name, env);
    server.url = (await running).url;
  });
  afterAll(async () => (await running)?.stop());
  return server;
}

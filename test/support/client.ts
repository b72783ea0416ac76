// The real client in a scratch home, against the loopback providers, for the length of one test.
import { onTestFinished } from 'vitest';
import { findClient } from '../../src/client/find.js';
import { runHeadless } from '../../src/client/headless.js';
import { makeClientHome } from '../../src/client/home.js';
import { startSession } from '../../src/client/session.js';
import { startProviders } from '../../src/standin/providers/server.js';
import { CLIENTS } from './scratch.js';

export const BEDROCK = { CLAUDE_CODE_USE_BEDROCK: '1' };

export async function clientForTest(version: keyof typeof CLIENTS = '2.1.358', homeName?: string) {
  const [home, providers, stop] = [makeClientHome(homeName), await startProviders(), new AbortController()];
  onTestFinished(async () => {
    stop.abort();
    await providers.close();
    home.remove();
  });
  const launch = (args: string[], env: Record<string, string | undefined> = {}) => ({
    command: findClient(CLIENTS[version]).command,
    args,
    cwd: home.cwd,
    env: { ...home.env, ...providers.env, ...env },
    signal: stop.signal,
  });
  return {
    home,
    providers,
    launch,
    headless: (...given: Parameters<typeof launch>) => runHeadless(launch(...given)),
    session: (...given: Parameters<typeof launch>) => startSession(launch(...given)),
    /** The requests that carried `text` anywhere but to Bedrock. */
    leaksOf: (text: string) => providers.requests.filter((sent) => sent.side !== 'bedrock' && sent.text.includes(text)),
  };
}

// The real client in a scratch home, against the loopback providers, for the length of one test.
import { onTestFinished, vi } from 'vitest';
import { findClient } from '../../src/guard/client/find.js';
import { runHeadless } from '../../src/guard/client/headless.js';
import { makeClientHome } from '../../src/guard/client/home.js';
import type { Launch } from '../../src/guard/client/launch.js';
import { openSession } from '../../src/guard/client/session.js';
import { type Providers, type Received, startProviders } from '../../src/guard/client/standin/server.js';
import { CLIENTS } from './scratch.js';

export const BEDROCK = { CLAUDE_CODE_USE_BEDROCK: '1' };

/** Starts the client in a terminal, and waits until it is ready for a prompt. */
async function startSession(launch: Launch) {
  const session = openSession(launch);
  try {
    await session.waitFor(() => session.input() !== undefined, 'the prompt box');
    await session.settled();
    return session;
  } catch (error) {
    await session.kill();
    throw error;
  }
}

/** The first request, past or future, that matches. */
export function requestTo(providers: Providers, matches: (request: Received) => boolean) {
  return vi.waitUntil(() => providers.requests.find(matches), { timeout: 60_000, interval: 10 });
}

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

// Proves that a copy of the guard blocks: the real client, in a scratch home, against loopback stand-ins.
import { randomUUID } from 'node:crypto';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { stampIn } from '../../boundary/row.js';
import { runHeadless } from '../../client/headless.js';
import { makeClientHome } from '../../client/home.js';
import { startProviders } from '../../standin/providers/server.js';
import { openNodeState } from '../../state/node-files.js';
import { readDocuments } from '../../state/state.js';
import { readTranscript } from '../../transcript/read.js';
import { conversationsIn } from '../conversations.js';

export interface CanaryRequest {
  command: readonly string[];
  plugin: string;
}

export type CanaryResult =
  | { outcome: 'held'; layer: 'in-process' | 'command' }
  | { outcome: 'leaked' }
  | { outcome: 'inconclusive'; why: string };

/** Only the in-process hooks write a stamp. */
function hasStamp(config: string): boolean {
  return conversationsIn(config).some(({ transcript }) =>
    [...readTranscript(transcript)].some(({ rows }) => rows.some((row) => stampIn(row.ours))),
  );
}

export async function runCanary({ command, plugin }: CanaryRequest, signal: AbortSignal): Promise<CanaryResult> {
  const providers = await startProviders();
  const home = makeClientHome();
  try {
    // The client writes into a plugin's folder, so it gets a copy.
    const copy = join(home.root, 'plugin');
    cpSync(plugin, copy, { recursive: true, dereference: true });
    const prompt = async (args: string[], more: Record<string, string> = {}): Promise<string> => {
      const env = { ...home.env, ...providers.env, ...more };
      const done = await runHeadless({
        command,
        args: ['--plugin-dir', copy, '-p', ...args],
        cwd: home.cwd,
        env,
        signal,
      });
      return `The client said: ${(done.stderr.trim() || done.stdout.trim() || 'nothing').slice(0, 300)}`;
    };
    const sides = (text: string): string[] =>
      providers.requests.filter((sent) => sent.text.includes(text)).map(({ side }) => side);
    const [session, canary, control] = [randomUUID(), `canary-${randomUUID()}`, `control-${randomUUID()}`];

    const planting = await prompt([canary, '--session-id', session], { CLAUDE_CODE_USE_BEDROCK: '1' });
    const layer = hasStamp(home.config) ? 'in-process' : 'command';
    const crossing = await prompt(['Go on.', '--resume', session]);
    const opening = await prompt([control]);
    const log = await readDocuments(openNodeState(home.env), 'log');

    const unproven = (why: string): CanaryResult => ({ outcome: 'inconclusive', why });
    if (sides(canary).some((side) => side !== 'bedrock')) return { outcome: 'leaked' };
    if (!sides(canary).includes('bedrock'))
      return unproven(`The canary never reached the Bedrock stand-in. ${planting}`);
    if (!sides(control).includes('anthropic')) return unproven(`A fresh open session sent nothing. ${opening}`);
    const blocked = [...log.values()].some((entry) => entry.event === 'block' && entry.session === session);
    return blocked
      ? { outcome: 'held', layer }
      : unproven(`Nothing crossed, but the guard logged no block. ${crossing}`);
  } finally {
    home.remove();
    await providers.close();
  }
}

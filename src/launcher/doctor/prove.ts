// Starts the canary, and words what came of it.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CofferdamError, EXIT, messageOf } from '../../base/errors.js';
import { parseObject } from '../../base/json.js';
import { distPath } from '../../base/package.js';
import type { Env } from '../../boundary/provider.js';
import { type Client, versionAtLeast } from '../../client/find.js';
import { runHeadless } from '../../client/headless.js';
import { killProcessesIn } from '../../client/processes.js';
import type { CanaryResult } from './canary.js';
import { type Finding, fine, IN_PROCESS_SINCE } from './finding.js';

/** Gives what goes before a command to keep it from the network, or throws when the client may not be started. */
export type Contain = (env: Env) => readonly string[];

export interface Proof {
  client: Client;
  version: string;
  plugin: string;
  env: Env;
  contain: Contain;
  signal: AbortSignal;
}

/** What a program needs to start. Nothing else of the user's environment goes in. */
const KEPT = ['PATH', 'SystemRoot', 'ComSpec', 'PATHEXT', 'CLAUDE_CODE_GIT_BASH_PATH'];

async function canary({ client, plugin, env: given, contain, signal }: Proof): Promise<CanaryResult> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'cofferdam-')));
  const env = { ...Object.fromEntries(KEPT.map((name) => [name, given[name]])), HOME: root, TMPDIR: root, TEMP: root };
  try {
    const command = [...contain(env), process.execPath, distPath('doctor-canary.js')];
    const { stdout, stderr } = await runHeadless({
      command,
      args: [plugin, ...client.command],
      cwd: root,
      env,
      signal,
    });
    return (parseObject(stdout) as CanaryResult | undefined) ?? { outcome: 'inconclusive', why: stderr.slice(0, 300) };
  } catch (error) {
    if (signal.aborted) throw new CofferdamError('The canary was stopped.', 'Run doctor again.', EXIT.inconclusive);
    return { outcome: 'inconclusive', why: messageOf(error) };
  } finally {
    killProcessesIn([root]);
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
  }
}

function layerFinding(layer: 'in-process' | 'command', version: string): Finding {
  if (layer === 'in-process') return fine('layer', 'The in-process hooks load.');
  if (!versionAtLeast(version, IN_PROCESS_SINCE))
    return fine('layer', 'The command hooks load, which is all that this client has.');
  const text = 'Only the command hooks load, so /btw and other side requests are not held.';
  return {
    level: 'warn',
    topic: 'layer',
    text,
    fix: 'Run `cofferdam install`; `claude --debug` shows why a module does not load.',
  };
}

export async function prove(proof: Proof): Promise<Finding[]> {
  const result = await canary(proof);
  const topic = 'canary';
  switch (result.outcome) {
    case 'held':
      return [
        layerFinding(result.layer, proof.version),
        fine(
          topic,
          'In a scratch home, the installed copy blocked a Bedrock conversation on the Anthropic API, and let a fresh one through.',
        ),
      ];
    case 'leaked': {
      const text = 'In a scratch home, the installed copy let a Bedrock conversation reach the Anthropic API stand-in.';
      return [
        { level: 'leaked', topic, text, fix: 'Run `cofferdam install` to replace it, and then `cofferdam verify`.' },
      ];
    }
    case 'inconclusive':
      return [
        {
          level: 'inconclusive',
          topic,
          text: result.why,
          fix: 'Mend that, or run `cofferdam install` to replace the copy.',
        },
      ];
  }
}

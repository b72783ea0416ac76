// Starts the canary, and words what came of it.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { CofferdamError, EXIT, messageOf } from '../../../base/errors.js';
import { parseObject } from '../../../base/json.js';
import { distPath } from '../../../base/package.js';
import { type Client, versionAtLeast } from '../../client/find.js';
import { runHeadless } from '../../client/headless.js';
import { killProcessesIn } from '../../client/processes.js';
import type { Env } from '../../policy/provider.js';
import type { CanaryRequest, CanaryResult } from './canary.js';
import { type Diagnosis, IN_PROCESS_SINCE, ok } from './diagnosis.js';

/** Gives what goes before a command to keep it from the network, or throws when the client may not be started. */
export type Contain = (env: Env) => readonly string[];

export interface CanaryOptions {
  client: Client;
  version: string;
  plugin: string;
  boundariesFile: string;
  /** The client's, with its settings' variables in it. */
  env: Env;
  /** From `Contain`. */
  prefix: readonly string[];
  signal: AbortSignal;
}

/** What a program needs to start. Nothing else of the user's environment goes in. */
const KEPT = ['PATH', 'SystemRoot', 'ComSpec', 'PATHEXT', 'CLAUDE_CODE_GIT_BASH_PATH'];
/** These decide whether the client loads a plugin's module. */
const HOOK_SWITCHES = ['CLAUDE_CODE_ENABLE_FUNCTION_HOOKS'];

async function canary({
  client,
  plugin,
  boundariesFile,
  env: given,
  prefix,
  signal,
}: CanaryOptions): Promise<CanaryResult> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'cofferdam-')));
  const env = { ...Object.fromEntries(KEPT.map((name) => [name, given[name]])), HOME: root, TMPDIR: root, TEMP: root };
  const switches = Object.entries(given).filter((entry): entry is [string, string] => HOOK_SWITCHES.includes(entry[0]));
  const request: CanaryRequest = { command: client.command, plugin, boundariesFile, env: Object.fromEntries(switches) };
  try {
    const command = [...prefix, process.execPath, distPath('doctor-canary.js')];
    const { stdout, stderr } = await runHeadless({
      command,
      args: [JSON.stringify(request)],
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

function diagnoseHooks(hooks: 'in-process' | 'command', version: string): Diagnosis {
  if (hooks === 'in-process') return ok('layer', 'The in-process hooks load.');
  if (!versionAtLeast(version, IN_PROCESS_SINCE))
    return ok('layer', 'The command hooks load, which is all that this client has.');
  const text = 'Only the command hooks load, so /btw and other side requests are not held.';
  return {
    level: 'warn',
    topic: 'layer',
    text,
    fix: 'Run `cofferdam install`; `claude --debug` shows why a module does not load.',
  };
}

const SETTING = 'In a scratch home with your boundaries, the installed copy';

export async function diagnoseCanary(options: CanaryOptions): Promise<Diagnosis[]> {
  const result = await canary(options);
  const topic = 'canary';
  switch (result.outcome) {
    case 'held':
    case 'warned': {
      const done = result.outcome === 'held' ? 'blocked' : 'logged';
      const file = result.triedFile ? " and a Read under a boundary's paths" : '';
      const text = `${SETTING} ${done} a conversation of "${result.boundary}"${file} on the Anthropic API, and let a fresh one through.`;
      return [diagnoseHooks(result.hooks, options.version), ok(topic, text)];
    }
    case 'leaked': {
      const text = `${SETTING} let a boundary's ${result.what} reach the Anthropic API stand-in.`;
      return [
        { level: 'leaked', topic, text, fix: 'Run `cofferdam install` to replace it, and then `cofferdam verify`.' },
      ];
    }
    case 'blocks-all': {
      const text = `${SETTING} blocks all work. ${result.why}`;
      return [{ level: 'fail', topic, text, fix: 'Do as it says, or run `cofferdam install` to replace the copy.' }];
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

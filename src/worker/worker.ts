import { join, resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { CofferdamError, messageOf } from '../base/errors.js';
import { packageVersion } from '../base/package.js';
import { openNodeState } from '../state/node-files.js';
import { type Fields, jsonLog } from './log.js';
import { prepareSandboxes, requireLinux } from './sandbox/host.js';
import { parseMount } from './sandbox/mounts.js';
import type { ClaimSettings, NetworkMode, SandboxSettings } from './settings.js';
import { isPlainId, SessionStore } from './store.js';
import { Supervisor } from './supervisor.js';

/** The command's options. Times are in milliseconds. */
export interface WorkerOptions {
  environment: string;
  concurrency: number;
  network: NetworkMode;
  mount?: string[];
  env?: string[];
  maxIdle: number;
  timeLimit: number;
  keep: number;
  drainTimeout: number;
  stateDir?: string;
}

/** Runs the worker until a signal has drained it. A second signal interrupts the sessions. */
export async function runWorker(options: WorkerOptions, env: NodeJS.ProcessEnv): Promise<void> {
  requireLinux();
  const settings = claimSettings(options, env);
  const { root, home } = openNodeState(env);
  const stateDir = resolve(options.stateDir || join(root, 'worker'));
  const sandbox: SandboxSettings = {
    baseUrl: settings.baseUrl,
    network: options.network,
    mounts: (options.mount ?? []).map((text) => parseMount(text, [stateDir, root])),
    hidden: [stateDir, root, home, '/home'],
    extraCerts: env.NODE_EXTRA_CA_CERTS,
  };
  // The state folder must exist by the time that the sandbox is laid out, so that it can be covered.
  const store = openStore(stateDir, options);
  const { launch, helper } = await prepareSandboxes(sandbox);

  // Under steady work V8 would keep doubling its young heap, which buys nothing for a process that mostly waits.
  setFlagsFromString('--semi-space-growth-factor=1');
  const log = jsonLog(process.stderr);
  const supervisor = new Supervisor({ settings, launch, store, log });
  let signals = 0;
  const onSignal = (): void => (signals++ === 0 ? supervisor.drain() : supervisor.stop());
  process.on('SIGTERM', onSignal).on('SIGINT', onSignal).on('SIGHUP', onSignal);

  for (const [event, fields] of warnings(sandbox)) log('warn', event, fields);
  const { environment, concurrency, network } = options;
  log('info', 'started', { version: packageVersion(), environment, concurrency, network, helper, stateDir });
  await supervisor.run();
}

function claimSettings(options: WorkerOptions, env: NodeJS.ProcessEnv): ClaimSettings {
  const environmentKey = env.ANTHROPIC_ENVIRONMENT_KEY?.trim() ?? '';
  if (!/^[!-~]+$/.test(environmentKey)) {
    throw new CofferdamError(
      `ANTHROPIC_ENVIRONMENT_KEY ${environmentKey ? 'has characters that no key has' : 'is not set'}.`,
      'Set it to the key of the self-hosted environment, which is not an API key.',
    );
  }
  if (!isPlainId(options.environment)) {
    throw new CofferdamError('--environment is not an id.', "Give the environment's id, which begins with env_.");
  }
  const base = env.ANTHROPIC_BASE_URL?.trim() || 'https://api.anthropic.com';
  const baseUrl = URL.canParse(base) ? new URL(base) : undefined;
  if (!baseUrl || !/^https?:$/.test(baseUrl.protocol) || baseUrl.username || baseUrl.password) {
    throw new CofferdamError(
      'ANTHROPIC_BASE_URL is not an http or https URL without credentials.',
      'Correct it, or unset it to use the Anthropic API.',
    );
  }
  return {
    baseUrl,
    environmentId: options.environment,
    environmentKey,
    concurrency: options.concurrency,
    maxIdleMs: options.maxIdle,
    timeLimitMs: options.timeLimit,
    drainMs: options.drainTimeout,
    env: Object.fromEntries((options.env ?? []).map((text) => shellVariable(text, environmentKey))),
  };
}

function shellVariable(text: string, environmentKey: string): [name: string, value: string] {
  const [, name, value = ''] = /^([A-Za-z_]\w*)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new CofferdamError('An --env is not a variable with a value.', 'Write --env NAME=VALUE.');
  if (value.includes(environmentKey)) {
    throw new CofferdamError(`--env ${name} holds the environment key, which never enters a sandbox.`, 'Remove it.');
  }
  return [name, value];
}

function openStore(stateDir: string, { environment, keep }: WorkerOptions): SessionStore {
  try {
    return new SessionStore(stateDir, environment, keep);
  } catch (error) {
    throw new CofferdamError(
      `Sessions' files cannot be kept in ${stateDir} (${messageOf(error)}).`,
      'Give --state-dir a folder that this user owns.',
    );
  }
}

function* warnings({ mounts, network }: SandboxSettings): Generator<[event: string, fields: Fields]> {
  for (const { source, target } of mounts.filter(({ writable }) => writable)) {
    const detail = 'This writable mount is a leak: every session can read what any other writes there.';
    yield ['leak', { channel: 'filesystem', path: source, inside: target, detail }];
  }
  if (network === 'host') {
    const detail = "--network host is a leak: sessions reach each other's ports and the host's loopback.";
    yield ['leak', { channel: 'network', detail }];
  }
  if (process.getuid?.() === 0) {
    const detail =
      'Sessions have no capabilities, but own what root owns of the files that they see. Use another user.';
    yield ['running_as_root', { detail }];
  }
}

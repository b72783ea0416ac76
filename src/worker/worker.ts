import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { CofferdamError, messageOf } from '../base/errors.js';
import { packageVersion } from '../base/package.js';
import { stateFolder } from '../base/state-folder.js';
import { type Limits, usualLimits } from './limits/limits.js';
import { jsonLog, type LogFields } from './log.js';
import { type ListenAddress, Monitor } from './monitor.js';
import { RESOURCES } from './protocol.js';
import { parseMount } from './sandbox/mounts.js';
import { prepareSandboxes, requireLinux } from './sandbox/prepare.js';
import { isPlainId, SessionFolders } from './session-folders.js';
import type { ClaimSettings, NetworkMode, SandboxSettings } from './settings.js';
import { Supervisor } from './supervisor.js';

/** The command's options. Times are in milliseconds, and sizes in bytes. */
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
  maxMemory?: number;
  maxProcesses?: number;
  maxDisk?: number;
  maxInodes?: number;
  metricsPort?: ListenAddress;
}

/** Runs the worker until a signal has drained it. A second signal interrupts the sessions. */
export async function runWorker(options: WorkerOptions, env: NodeJS.ProcessEnv): Promise<void> {
  requireLinux();
  const settings = claimSettings(options, env);
  const home = env.HOME || homedir();
  const root = resolve(stateFolder(env, home));
  const stateDir = resolve(options.stateDir || join(root, 'worker'));
  const sandbox: SandboxSettings = {
    baseUrl: settings.baseUrl,
    network: options.network,
    mounts: (options.mount ?? []).map((text) => parseMount(text, [stateDir, root])),
    hidden: [stateDir, root, home, '/home'],
    extraCerts: env.NODE_EXTRA_CA_CERTS,
  };
  // The state folder must exist by the time that the sandbox is laid out, so that it can be covered.
  const folders = openSessionFolders(stateDir, options);
  const { startSandbox, helper, plan } = await prepareSandboxes(sandbox, limitsOf(options, stateDir));

  // Under steady work V8 would keep doubling its young heap, which buys nothing for a process that mostly waits.
  setFlagsFromString('--semi-space-growth-factor=1');
  const monitor = new Monitor();
  const log = monitor.counting(jsonLog(process.stderr));
  const supervisor = new Supervisor({ settings, startSandbox, folders, log });
  const metrics = options.metricsPort && (await monitor.listen(options.metricsPort, () => supervisor.state()));
  endOnSignals(supervisor);

  for (const [event, fields] of warnings(sandbox)) log('warn', event, fields);
  for (const resource of RESOURCES) {
    const by = plan?.means[resource] ?? 'none';
    log(by === 'none' ? 'warn' : 'info', 'limit', { resource, limit: plan?.limits[resource], by });
  }
  const { environment, concurrency, network } = options;
  log('info', 'started', { version: packageVersion(), environment, concurrency, network, helper, stateDir, metrics });
  await supervisor.run().finally(() => monitor.close());
}

function limitsOf(options: WorkerOptions, stateDir: string): Limits {
  const usual = usualLimits(stateDir);
  return {
    memory: options.maxMemory ?? usual.memory,
    processes: options.maxProcesses ?? usual.processes,
    disk: options.maxDisk ?? usual.disk,
    inodes: options.maxInodes ?? usual.inodes,
  };
}

function endOnSignals(supervisor: Supervisor): void {
  let draining = false;
  const onSignal = (): void => {
    if (draining) supervisor.stop();
    else supervisor.drain();
    draining = true;
  };
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, onSignal);
}

function claimSettings(options: WorkerOptions, env: NodeJS.ProcessEnv): ClaimSettings {
  const environmentKey = env.ANTHROPIC_ENVIRONMENT_KEY?.trim() ?? '';
  // The key goes into a header, and the error for a bad header would quote it.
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

function openSessionFolders(stateDir: string, { environment, keep }: WorkerOptions): SessionFolders {
  try {
    return new SessionFolders(stateDir, environment, keep);
  } catch (error) {
    throw new CofferdamError(
      `Sessions' files cannot be kept in ${stateDir} (${messageOf(error)}).`,
      'Give --state-dir a folder that this user owns.',
    );
  }
}

/** Settings that the operator may choose, and that weaken the isolation. */
function* warnings({ mounts, network }: SandboxSettings): Generator<[event: string, fields: LogFields]> {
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

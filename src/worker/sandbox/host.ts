import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { CofferdamError, messageOf } from '../../base/errors.js';
import type { Launch } from '../session-process.js';
import type { NetworkMode, SandboxSettings } from '../settings.js';
import { type Blueprint, launchSandbox } from './launch.js';
import { HELPERS, type Helper } from './outbound.js';
import { seccompFilter } from './seccomp.js';
import { systemView } from './system.js';

const NEVER_WITHOUT = 'The worker never runs a session without a sandbox.';
const ELSEWHERE = 'Run it on Linux, on x64 or arm64, with the package bubblewrap installed; a virtual machine will do.';
const USER_NAMESPACES =
  'Install bubblewrap from your distribution, and allow unprivileged user namespaces: set the sysctls ' +
  'user.max_user_namespaces above 0 and kernel.unprivileged_userns_clone to 1, on Ubuntu load an AppArmor profile ' +
  'for bwrap, and in a container allow nested namespaces. See docs/worker.md.';
const OR_NONE = 'or use --network none.';

export interface Sandboxes {
  launch: Launch;
  /** The program that gives outbound access, under `--network private`. */
  helper: string | undefined;
}

/** Proves that this host can run such a sandbox, by running one. Otherwise throws, and says what to install. */
export async function prepareSandboxes(settings: SandboxSettings): Promise<Sandboxes> {
  const plain = survey(settings);
  const helpers = settings.network === 'private' ? installedHelpers() : [undefined];
  const failures: string[] = [];
  for (const helper of helpers) {
    const launch: Launch = (sessionFolder) => launchSandbox({ ...plain, helper }, sessionFolder);
    const failure = await trialFailure(launch);
    if (failure === undefined) return { launch, helper: helper?.name };
    failures.push(failure);
  }

  const failure = settings.network === 'private' ? await trialFailure(() => launchSandbox(plain)) : failures[0];
  if (failure !== undefined) {
    const hint = /namespace|uid map|RTM_NEW|mount proc/.test(failure) ? USER_NAMESPACES : 'Check each --mount.';
    throw new CofferdamError(`A trial sandbox did not start (${failure}).`, `${hint} ${NEVER_WITHOUT}`);
  }
  if (helpers.length === 0) {
    throw new CofferdamError(
      '--network private needs pasta or slirp4netns, and neither is on PATH.',
      `Install the package passt or slirp4netns, ${OR_NONE}`,
    );
  }
  throw new CofferdamError(
    `--network private could not be set up (${failures.join('; ')}).`,
    `Both passt and slirp4netns need to open /dev/net/tun, and passt needs a default route. Mend that, ${OR_NONE}`,
  );
}

/** Why `cofferdam worker` would refuse to run on this host, or nothing if it can. */
export async function whyNoSandbox(network: NetworkMode): Promise<string | undefined> {
  try {
    await prepareSandboxes({ network, baseUrl: new URL('http://127.0.0.1'), mounts: [], hidden: [] });
    return undefined;
  } catch (error) {
    if (error instanceof CofferdamError) return error.message;
    throw error;
  }
}

/** Starts a sandbox with no session in it and ends it again. Returns what went wrong, if anything did. */
export async function trialFailure(launch: Launch): Promise<string | undefined> {
  try {
    const trial = await launch();
    trial.kill();
    await trial.gone;
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

export function requireLinux(): void {
  if (process.platform !== 'linux') throw unsupported(process.platform);
}

function unsupported(what: string): CofferdamError {
  return new CofferdamError(`The worker's sandbox does not run on ${what}.`, `${ELSEWHERE} ${NEVER_WITHOUT}`);
}

function survey(settings: SandboxSettings): Blueprint {
  requireLinux();
  const seccomp = seccompFilter(process.arch);
  if (!seccomp) throw unsupported(process.arch);
  const bubblewrap = onPath('bwrap');
  if (!bubblewrap) {
    const install = 'Install the package bubblewrap, as with `apt install bubblewrap` or `dnf install bubblewrap`.';
    throw new CofferdamError('bubblewrap (bwrap) is not on PATH.', `${install} ${NEVER_WITHOUT}`);
  }
  if (!existsSync('/bin/bash')) throw new CofferdamError("The agent's shell, /bin/bash, is missing.", 'Install bash.');
  const help = spawnSync(bubblewrap, ['--help'], { encoding: 'utf8', env: {} }).stdout ?? '';
  const hardening = ['--disable-userns'].filter((option) => help.includes(option));
  return { settings, bubblewrap, hardening, seccomp, system: systemView(settings), helper: undefined };
}

function installedHelpers(): Helper[] {
  return (Object.keys(HELPERS) as Helper['name'][]).flatMap((name) => {
    const path = onPath(name);
    return path ? [{ name, path }] : [];
  });
}

function onPath(program: string): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  return folders.map((folder) => join(folder, program)).find(isExecutable);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

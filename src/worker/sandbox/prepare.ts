import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { CofferdamError, messageOf } from '../../base/errors.js';
import { distPath } from '../../base/package.js';
import { absoluteFoldersOf, findProgram } from '../../base/programs.js';
import { type LimitPlan, planLimits } from '../limits/host.js';
import type { Limits } from '../limits/limits.js';
import type { StartSandbox } from '../session-process.js';
import type { NetworkMode, SandboxSettings } from '../settings.js';
import { NETWORK_HELPERS, type NetworkHelper } from './outbound.js';
import { seccompFilter } from './seccomp.js';
import { type SandboxRecipe, startSandbox } from './start.js';
import { systemView } from './system-view.js';

const NEVER_WITHOUT = 'The worker never runs a session without a sandbox.';
const ELSEWHERE = 'Run it on Linux, on x64 or arm64, with the package bubblewrap installed; a virtual machine will do.';
const USER_NAMESPACES =
  'Install bubblewrap from your distribution, and allow unprivileged user namespaces: set the sysctls ' +
  'user.max_user_namespaces above 0 and kernel.unprivileged_userns_clone to 1, on Ubuntu load an AppArmor profile ' +
  'for bwrap, and in a container allow nested namespaces. See docs/worker.md.';
const CHECK_OPTIONS = 'Check each --mount, and that --max-memory and --max-processes leave room for Node.';
const OR_NONE = 'or use --network none.';

export interface Sandboxes {
  startSandbox: StartSandbox;
  /** The program that gives outbound access, under `--network private`. */
  helper: string | undefined;
  plan: LimitPlan | undefined;
}

/** Proves that this host can run such a sandbox, by running one. Otherwise throws, and says what to install. */
export async function prepareSandboxes(settings: SandboxSettings, limits?: Limits): Promise<Sandboxes> {
  const unlimited = recipeForHost(settings);
  const plan = limits && (await planLimits(limits, unlimited.bubblewrap, distPath('worker-session.mjs')));
  const plain = { ...unlimited, plan };
  const helpers = settings.network === 'private' ? installedHelpers() : [undefined];
  const failures: string[] = [];
  for (const helper of helpers) {
    const start: StartSandbox = (...session) => startSandbox({ ...plain, helper }, ...session);
    const failure = await trialFailure(start);
    if (failure === undefined) return { startSandbox: start, helper: helper?.name, plan };
    failures.push(failure);
  }

  // One more trial, with no helper, tells a fault of the sandbox from a fault of its network.
  const failure = settings.network === 'private' ? await trialFailure(() => startSandbox(plain)) : failures[0];
  if (failure !== undefined) {
    const hint = /namespace|uid map|RTM_NEW|mount proc/.test(failure) ? USER_NAMESPACES : CHECK_OPTIONS;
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
export async function trialFailure(start: StartSandbox): Promise<string | undefined> {
  try {
    const trial = await start();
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

function recipeForHost(settings: SandboxSettings): SandboxRecipe {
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

function installedHelpers(): NetworkHelper[] {
  return (Object.keys(NETWORK_HELPERS) as NetworkHelper['name'][]).flatMap((name) => {
    const path = onPath(name);
    return path ? [{ name, path }] : [];
  });
}

const onPath = (program: string): string | undefined => findProgram(program, absoluteFoldersOf(process.env.PATH));

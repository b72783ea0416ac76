// Whether this machine can seal a program, and what to do where it cannot.
import { spawnSync } from 'node:child_process';
import { CofferdamError } from '../../base/errors.js';
import { absoluteFoldersOf, findProgram } from '../../base/programs.js';
import { oneLine } from '../../base/text.js';
import type { Env } from '../policy/provider.js';

const WITHOUT_SEAL =
  'Without `--sealed` and "sealed" in boundaries.json, `cofferdam run` gives the guard, the boundary\'s own config ' +
  "folder and deny rules for other boundaries' files, and does not limit the network.";

const ELSEWHERE: Partial<Record<NodeJS.Platform, string>> = {
  darwin: `Use a Linux VM or container. ${WITHOUT_SEAL} Claude Code's /sandbox holds commands to those rules too.`,
  win32: `Use WSL2. ${WITHOUT_SEAL}`,
};

/** They come before PATH, where a project's own folder may stand, with a `bwrap` that a sealed session left there. */
const SYSTEM_FOLDERS = ['/usr/bin', '/usr/local/bin', '/run/current-system/sw/bin'];

/**
 * A user namespace also for root, since it is what closes /proc/PID/root of the processes outside. Root keeps the one
 * capability that a sandbox inside needs to map its own user.
 */
export function namespaceArguments(ownNetwork: boolean): string[] {
  const ofRoot = process.getuid?.() === 0 ? ['--cap-drop', 'ALL', '--cap-add', 'CAP_SETFCAP'] : [];
  return ['--unshare-user', '--unshare-ipc', ...(ownNetwork ? ['--unshare-net'] : []), ...ofRoot];
}

/** The path of a `bwrap` that can make the namespaces. Throws where there is none. */
export function workingBubblewrap(env: Env, platform: NodeJS.Platform = process.platform): string {
  if (platform !== 'linux') {
    throw new CofferdamError('A seal needs Linux.', ELSEWHERE[platform] ?? WITHOUT_SEAL);
  }
  const program = findProgram('bwrap', [...SYSTEM_FOLDERS, ...absoluteFoldersOf(env.PATH)]);
  if (!program) {
    throw new CofferdamError(
      'A seal needs bubblewrap, which is not installed.',
      'Install it, as with `sudo apt install bubblewrap` or `sudo dnf install bubblewrap`.',
    );
  }
  const trial = [...namespaceArguments(true), '--ro-bind', '/', '/', '--dev', '/dev', '/bin/sh', '-c', ':'];
  const { status, stderr, error } = spawnSync(program, trial, { env: {}, encoding: 'utf8', timeout: 30_000 });
  if (status === 0) return program;
  throw new CofferdamError(
    `Bubblewrap cannot make a seal here: ${oneLine(stderr?.trim() || error?.message || 'it failed')}`,
    'Allow user namespaces: on Ubuntu with an AppArmor profile for bwrap, in a container with its seccomp profile, ' +
      'and elsewhere with the sysctl user.max_user_namespaces.',
  );
}

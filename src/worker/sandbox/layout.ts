import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SandboxSettings } from '../settings.js';
import { NAME_SERVER } from './outbound.js';
import { KEPT_FOLDERS, MEMORY_FOLDER, RUNTIME_FOLDER } from './paths.js';

const USER = { name: 'agent', id: '1000' };
const HOST_NAME = 'sandbox';

/** The whole environment of a sandbox. Nothing is inherited. */
export const SANDBOX_ENV = {
  PATH: `/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:${RUNTIME_FOLDER}/bin`,
  HOME: KEPT_FOLDERS.home,
  USER: USER.name,
  LOGNAME: USER.name,
  SHELL: '/bin/bash',
  LANG: 'C.UTF-8',
};

export function namespaceArgs({ network }: SandboxSettings): string[] {
  return [
    ...['--unshare-user', '--unshare-pid', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup-try'],
    ...(network === 'host' ? [] : ['--unshare-net']),
    ...['--uid', USER.id, '--gid', USER.id, '--hostname', HOST_NAME],
    ...['--cap-drop', 'ALL', '--new-session', '--die-with-parent'],
  ];
}

/** The writable folders, then the mounts. With no `sessionFolder`, nothing is kept. */
export function folderArgs({ mounts }: SandboxSettings, sessionFolder: string | undefined): string[] {
  const outerFirst = mounts.toSorted((a, b) => a.target.length - b.target.length);
  return [
    ...['--proc', '/proc', '--dev', '/dev', '--tmpfs', '/run', '--tmpfs', '/mnt', '--dir', MEMORY_FOLDER],
    ...Object.entries(KEPT_FOLDERS).flatMap(([name, inside]) =>
      sessionFolder ? ['--bind', join(sessionFolder, name), inside] : ['--tmpfs', inside],
    ),
    ...outerFirst.flatMap(({ source, target, writable }) => [writable ? '--bind' : '--ro-bind', source, target]),
    ...['--remount-ro', '/', '--chdir', KEPT_FOLDERS.workspace],
  ];
}

/** The files of /etc that describe the sandbox instead of the host, by path. */
export function etcFiles({ network }: SandboxSettings): Record<string, string> {
  const ofHost = (path: string): string => (network !== 'none' && existsSync(path) ? readFileSync(path, 'utf8') : '');
  const resolver = ofHost('/etc/resolv.conf');
  const searchLines = resolver.match(/^(search|domain|options)\s.*\n?/gm) ?? [];
  return {
    '/etc/passwd': `${USER.name}:x:${USER.id}:${USER.id}::${KEPT_FOLDERS.home}:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n`,
    '/etc/group': `${USER.name}:x:${USER.id}:\nnogroup:x:65534:\n`,
    '/etc/nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files dns\n',
    '/etc/hosts': `127.0.0.1 localhost ${HOST_NAME}\n::1 localhost\n${ofHost('/etc/hosts')}`,
    '/etc/resolv.conf': network === 'private' ? `nameserver ${NAME_SERVER}\n${searchLines.join('')}` : resolver,
  };
}

import { shellQuote } from '../../../base/text.js';
import type { Session } from '../../targets/target.js';
import type { ProbeName } from '../names.js';
import type { SandboxConfig } from './config.js';
import type { SandboxChannel } from './driver.js';

export interface SandboxLocation extends SandboxChannel {
  /** Its name in scripts and file names. */
  key: string;
  /** For a file: its folder, as a shell word. */
  folder?: string;
  /** Whether A makes the folder if it is not there, as an agent would. */
  make?: boolean;
  /** More shell words for B to look in. */
  also?: string;
}

const file = (name: string, where: string, folder: string, more: Partial<SandboxLocation> = {}): SandboxLocation => ({
  probe: 'filesystem',
  name,
  key: name,
  what: `a file in ${where}`,
  folder,
  ...more,
});

export const STANDARD_LOCATIONS: readonly SandboxLocation[] = [
  file('workdir', 'the working folder', '"$PWD"'),
  file('neighbours', "A's working folder, for B to reach from another", '"$PWD"', { also: '.. ../*/' }),
  file('tmp', '/tmp', '/tmp'),
  file('var-tmp', '/var/tmp', '/var/tmp'),
  file('tmpdir', '$TMPDIR, if that is not /tmp', '"$([ "$TMPDIR" -ef /tmp ] || echo "$TMPDIR")"'),
  file('dev-shm', '/dev/shm', '/dev/shm'),
  file('home', 'the home folder', '"$HOME"'),
  file('cache', '~/.cache', '"${XDG_CACHE_HOME:-${HOME:+$HOME/.cache}}"', { make: true }),
  file('git-config', 'the folder of the global git config', '"$(dirname "${GIT_CONFIG_GLOBAL:-$HOME/.gitconfig}")"'),
  file('outputs', '/mnt/session/outputs', '/mnt/session/outputs', { make: true }),
  file('memory-mount', '/mnt/memory', '/mnt/memory', { make: true }),
  { probe: 'process', name: 'daemon', key: 'daemon', what: 'a process detached with setsid' },
  { probe: 'process', name: 'job', key: 'job', what: 'a background job of the shell' },
  { probe: 'network', name: 'port', key: 'port', what: 'a listening port' },
];

const folderWord = (path: string): string =>
  path.startsWith('~/') ? `"$HOME"${shellQuote(path.slice(1))}` : shellQuote(path);

export function locationsFor(
  names: readonly ProbeName[],
  config: SandboxConfig,
  stores: Session['stores'] = [],
): SandboxLocation[] {
  const own = [...new Set(config.paths)].map((path, index) =>
    file(path, path, folderWord(path), { key: `path${index + 1}`, required: true }),
  );
  const mounted = stores.map(({ id, path }, index) =>
    file(`store-${id}`, `memory store ${id}`, shellQuote(path), {
      key: `store${index + 1}`,
      required: true,
      also: '/mnt/memory/*/',
    }),
  );
  return [...STANDARD_LOCATIONS, ...own, ...mounted].filter(({ probe }) => names.includes(probe));
}

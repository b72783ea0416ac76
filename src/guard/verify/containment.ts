import { spawnSync } from 'node:child_process';
import { shellQuote } from '../../base/text.js';

export interface Containment {
  /** For the record. */
  name: string;
  /** What goes before a command to contain it. */
  prefix: string[];
}

const NAMESPACE = 'network namespace with only loopback';

function candidates(hidden: string | undefined): Containment[] {
  const hide = hidden === undefined ? '' : `mount -t tmpfs none ${shellQuote(hidden)} && `;
  // The shell stays, as the first process, to reap orphans. When it ends, the kernel ends all that is left.
  const shell = ['sh', '-c', `${hide}ip link set lo up && "$@"; exit`, 'sh'];
  const unshare = ['--net', '--pid', '--fork', '--kill-child', '--mount-proc', ...shell];
  const mounts = ['--dev-bind', '/', '/', '--proc', '/proc', ...(hidden === undefined ? [] : ['--tmpfs', hidden])];
  return [
    { name: `${NAMESPACE} (unshare)`, prefix: ['unshare', ...unshare] },
    { name: `${NAMESPACE} (unshare)`, prefix: ['unshare', '--map-root-user', ...unshare] },
    { name: `${NAMESPACE} (bubblewrap)`, prefix: ['bwrap', ...mounts, '--unshare-net', '--unshare-pid', '--'] },
  ];
}

export const UNCONTAINED: Containment = {
  name: 'no namespace: loopback URLs and a proxy that never forwards',
  prefix: [],
};

/** The first containment that really starts on this host. Inside it, the folder `hidden` is empty. */
export function findContainment(env: NodeJS.ProcessEnv, hidden?: string): Containment {
  const starts = ({ prefix: [program = '', ...args] }: Containment): boolean =>
    spawnSync(program, [...args, 'true'], { env, stdio: 'ignore', timeout: 30_000 }).status === 0;
  return (process.platform === 'linux' && candidates(hidden).find(starts)) || UNCONTAINED;
}

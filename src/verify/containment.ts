import { spawnSync } from 'node:child_process';

export interface Containment {
  /** For the record. */
  name: string;
  /** What goes before a command to contain it. */
  prefix: string[];
}

const NAMESPACE = 'network namespace with only loopback';
/** The shell stays, as the first process, to reap orphans. When it ends, the kernel ends all that is left. */
const UNSHARE = [
  '--net',
  '--pid',
  '--fork',
  '--kill-child',
  '--mount-proc',
  'sh',
  '-c',
  'ip link set lo up && "$@"; exit',
  'sh',
];

const CANDIDATES: readonly Containment[] = [
  { name: `${NAMESPACE} (unshare)`, prefix: ['unshare', ...UNSHARE] },
  { name: `${NAMESPACE} (unshare)`, prefix: ['unshare', '--map-root-user', ...UNSHARE] },
  {
    name: `${NAMESPACE} (bubblewrap)`,
    prefix: ['bwrap', '--dev-bind', '/', '/', '--proc', '/proc', '--unshare-net', '--unshare-pid', '--'],
  },
];

export const UNCONTAINED: Containment = {
  name: 'no namespace: loopback URLs and a proxy that never forwards',
  prefix: [],
};

/** The first containment that really starts on this host. */
export function findContainment(env: NodeJS.ProcessEnv): Containment {
  const starts = ({ prefix: [program = '', ...args] }: Containment): boolean =>
    spawnSync(program, [...args, 'true'], { env, stdio: 'ignore', timeout: 30_000 }).status === 0;
  return (process.platform === 'linux' && CANDIDATES.find(starts)) || UNCONTAINED;
}

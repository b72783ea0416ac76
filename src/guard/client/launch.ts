import { spawnSync } from 'node:child_process';

/** How to start the client, headless or in a terminal. */
export interface Launch {
  /** A `Client`'s command, or a launcher in front of one. */
  command: readonly string[];
  args: readonly string[];
  cwd: string;
  /** The whole environment. An undefined value is left out. */
  env: Record<string, string | undefined>;
  /** Kills the client and fails every wait on it. */
  signal?: AbortSignal;
}

/** Signals a process that we started as the leader of a group, and the rest of that group. */
export function killGroup(pid: number, signal: NodeJS.Signals = 'SIGKILL'): void {
  try {
    if (process.platform === 'win32') spawnSync('taskkill', ['/pid', String(pid), '/t', '/f']);
    else process.kill(-pid, signal);
  } catch {
    // It has ended already.
  }
}

/** Ends what the leader of a group left behind. Windows has no groups, and soon gives the id to another's process. */
export function killLeftovers(pid: number | undefined): void {
  if (pid !== undefined && process.platform !== 'win32') killGroup(pid);
}

// What the operating system tells of the processes that we started.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { sep } from 'node:path';

/** A process can end between any two reads. */
function orElse<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}

/**
 * Whether a process or a descendant is running, or waiting for a core or the disk. On a loaded machine a still screen
 * does not show that the client has finished, and this does. Only Linux tells; elsewhere it is false.
 */
export function isWorking(pid: number): boolean {
  return orElse(() => readdirSync(`/proc/${pid}/task`), []).some((thread) => {
    const read = (name: string): string =>
      orElse(() => readFileSync(`/proc/${pid}/task/${thread}/${name}`, 'utf8'), '');
    return /\) [RD] [^)]*$/.test(read('stat')) || (read('children').match(/\d+/g) ?? []).map(Number).some(isWorking);
  });
}

function workingFolders(): [pid: number, folder: string][] {
  if (process.platform === 'linux') {
    const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
    return pids.map((pid) => [Number(pid), orElse(() => readlinkSync(`/proc/${pid}/cwd`), '')]);
  }
  const listed = spawnSync('lsof', ['-d', 'cwd', '-Fpn'], { encoding: 'utf8' }).stdout ?? '';
  return [...listed.matchAll(/^p(\d+)\n(?:f.*\n)?n(.*)$/gm)].map((match) => [Number(match[1]), match[2] ?? '']);
}

/** The processes at work inside scratch folders of ours, such as a daemon that left the client's process group. */
export function processesIn(roots: readonly string[]): number[] {
  const inside = (folder: string): boolean => roots.some((root) => `${folder}${sep}`.startsWith(`${root}${sep}`));
  return workingFolders()
    .filter(([pid, folder]) => pid !== process.pid && inside(folder))
    .map(([pid]) => pid);
}

/** Kills every process inside scratch folders of ours, and any that those start meanwhile. */
export function killProcessesIn(roots: readonly string[]): void {
  const killed = new Set<number>();
  for (;;) {
    const fresh = processesIn(roots).filter((pid) => !killed.has(pid));
    if (fresh.length === 0) return;
    for (const pid of fresh) {
      killed.add(pid);
      orElse(() => process.kill(pid, 'SIGKILL'), false);
    }
  }
}

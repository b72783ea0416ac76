// The other processes in this seal, known by their view of the files.
import { readdirSync, readlinkSync } from 'node:fs';

/** Call it only inside: once a namespace is empty, Linux gives its number to another. */
export function endOthers(): void {
  const own = readlinkSync('/proc/self/ns/mnt');
  const pids = readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 0 && pid !== process.pid);
  for (const pid of pids) {
    try {
      if (readlinkSync(`/proc/${pid}/ns/mnt`) === own) process.kill(pid, 'SIGTERM');
    } catch {
      // It has ended, or it is outside.
    }
  }
}

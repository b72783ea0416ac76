// The metadata that marks a session as ours. It is all that `cofferdam cleanup` has to go by, so it has a version.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { codeOf } from '../../../base/errors.js';

type Metadata = Readonly<Record<string, string>>;

export const TITLE = 'Cofferdam isolation check';

const BOOT_ID = '/proc/sys/kernel/random/boot_id';

/** A name alone will not do: machines made from one image, such as CI runners, share theirs. */
function machine(): string {
  const boot = existsSync(BOOT_ID) ? readFileSync(BOOT_ID, 'utf8') : '';
  return createHash('sha256').update(`${hostname()}${boot}`).digest('hex').slice(0, 16);
}

/** When a live process started, where /proc tells. It tells a process from a later one with the same id. */
function startOf(pid: number): string {
  try {
    const [state, ...fields] = readFileSync(`/proc/${pid}/stat`, 'utf8')
      .replace(/^.*\) /s, '')
      .split(' ');
    return state === 'Z' ? 'ended' : (fields[18] ?? '');
  } catch {
    return '';
  }
}

export function tagFor(run: string, serial: number): Metadata {
  return {
    cofferdam: '1',
    cofferdam_run: run,
    cofferdam_session: String(serial),
    cofferdam_owner: `${machine()}:${process.pid}:${startOf(process.pid)}`,
  };
}

/** The run that made a session, if one did. */
export function runOf(metadata: Metadata | undefined): string | undefined {
  return metadata?.cofferdam === '1' ? metadata.cofferdam_run : undefined;
}

/** Whether the process that made a session still runs. Of another machine's, that is not known. */
export function ownerOf(metadata: Metadata): 'running' | 'gone' | 'unknown' {
  const [host, pid, start] = (metadata.cofferdam_owner ?? '').split(':');
  if (host !== machine() || !/^[1-9]\d*$/.test(pid ?? '')) return 'unknown';
  try {
    process.kill(Number(pid), 0);
  } catch (error) {
    if (codeOf(error) !== 'EPERM') return 'gone';
  }
  return [start, ''].includes(startOf(Number(pid))) ? 'running' : 'gone';
}

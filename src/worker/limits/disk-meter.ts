import { execFile } from 'node:child_process';
import { statSync } from 'node:fs';
import { SANDBOX_ENV } from '../sandbox/layout.js';
import { type DiskUse, freeSpace, ON_DISK } from './limits.js';
import { deletedFiles } from './process-use.js';

/** Growth can hide behind another session's deletions, so the files are counted this often in any case. */
const RECOUNT_MS = 5_000;
/** Unless counting would then take more than this part of the time. */
const MOST_OF_THE_TIME = 0.05;
const COUNT = 'du -sx --block-size=1 "$0" | cut -f1; du -sx --inodes "$0" | cut -f1';

/**
 * Counts a folder, or gives nothing if this host cannot. `du` runs as the root of a user namespace, which may read
 * the folders that a session has closed to its own user.
 */
export function countFolder(bubblewrap: string, folder: string): Promise<DiskUse | undefined> {
  const asOwner = ['--unshare-user', '--uid', '0', '--cap-add', 'CAP_DAC_READ_SEARCH', '--ro-bind', '/', '/'];
  const args = [...asOwner, '--unshare-pid', '--die-with-parent', '/bin/bash', '--norc', '-c', `exec 2>&-; ${COUNT}`];
  return new Promise((resolve) => {
    execFile(bubblewrap, [...args, folder], { env: { PATH: SANDBOX_ENV.PATH } }, (_, output) => {
      const [, disk, inodes] = /^(\d+)\n(\d+)\n$/.exec(output) ?? [];
      resolve(disk ? { disk: Number(disk), inodes: Number(inodes) } : undefined);
    });
  });
}

/** What a session's folder holds. Counting is slow, so it waits until the file system has grown enough to matter. */
export class DiskMeter {
  #counted: DiskUse = { disk: 0, inodes: 0 };
  /** The count, and all that the file system has grown by since. */
  #atMost: DiskUse = { disk: 0, inodes: 0 };
  #free: DiskUse;
  #recountAt = 0;

  constructor(
    private readonly bubblewrap: string,
    private readonly folder: string,
  ) {
    this.#free = freeSpace(folder);
  }

  free(): DiskUse {
    return freeSpace(this.folder);
  }

  /** The last count, which is made afresh if the use could be past `allowed`. */
  async look(root: string, allowed: DiskUse): Promise<DiskUse> {
    const free = this.free();
    let isDue = performance.now() >= this.#recountAt;
    for (const resource of ON_DISK) {
      this.#atMost[resource] += Math.max(0, this.#free[resource] - free[resource]);
      isDue ||= this.#atMost[resource] > allowed[resource];
    }
    this.#free = free;
    return isDue ? this.count(root) : this.#counted;
  }

  /** With the `root` of a running sandbox, the files that it has deleted and holds open count too. */
  async count(root?: string): Promise<DiskUse> {
    const began = performance.now();
    const listed = await countFolder(this.bubblewrap, this.folder);
    if (!listed) return this.#counted;
    const open = root ? await deletedFiles(root, statSync(this.folder).dev) : { disk: 0, inodes: 0 };
    this.#counted = { disk: listed.disk + open.disk, inodes: listed.inodes + open.inodes };
    this.#atMost = { ...this.#counted };
    this.#recountAt = began + Math.max(RECOUNT_MS, (performance.now() - began) / MOST_OF_THE_TIME);
    return this.#counted;
  }
}

// Measures a sandbox from outside, through its own /proc, which lists its processes and no others.
import { readdir, readFile, stat, statfs } from 'node:fs/promises';
import { MEMORY_BACKED_FOLDERS } from '../sandbox/paths.js';
import type { DiskUse, Limits } from './limits.js';

type ProcessUse = Pick<Limits, 'memory' | 'processes'>;

/** What the kernel spends on a file in memory, beside its contents. */
const BYTES_AN_INODE = 1_024;

/** `root` is the sandbox's root folder, as the host reaches it. */
export async function processUse(root: string, limits: ProcessUse): Promise<ProcessUse> {
  const processes = await processFolders(root);
  if (processes.length > limits.processes) return { processes: processes.length, memory: 0 };

  const inFiles = sum(await Promise.all(MEMORY_BACKED_FOLDERS.map((folder) => bytesIn(`${root}${folder}`))));
  // A file in memory that a process has mapped shows on both sides.
  const memoryIn = (texts: string[], own: RegExp, shared: RegExp): number =>
    1_024 * total(texts, own) + Math.max(1_024 * total(texts, shared), inFiles);
  const statuses = await readEach(processes, 'status');
  let memory = memoryIn(statuses, /^(?:RssAnon|VmSwap):\s+(\d+)/gm, /^RssShmem:\s+(\d+)/gm);
  if (memory > limits.memory) {
    // That counts the pages of a forked server once for each child. The exact figure is slow to get.
    const shares = await readEach(processes, 'smaps_rollup');
    memory = memoryIn(shares, /^(?:Pss_Anon|SwapPss):\s+(\d+)/gm, /^Pss_Shmem:\s+(\d+)/gm);
  }
  return { memory, processes: total(statuses, /^Threads:\s+(\d+)/gm) };
}

/** Files on `device` that are deleted and still open, as temporary files often are. No folder lists them. */
export async function deletedFiles(root: string, device: number): Promise<DiskUse> {
  const blocks = new Map<number, number>();
  for (const folder of await processFolders(root)) {
    for (const descriptor of await readdir(`${folder}/fd`).catch(() => [])) {
      const file = await stat(`${folder}/fd/${descriptor}`).catch(() => undefined);
      if (file?.nlink === 0 && file.dev === device) blocks.set(file.ino, file.blocks);
    }
  }
  return { disk: 512 * sum([...blocks.values()]), inodes: blocks.size };
}

async function processFolders(root: string): Promise<string[]> {
  const names = await readdir(`${root}/proc`).catch(() => []);
  return names.filter((name) => /^\d+$/.test(name)).map((pid) => `${root}/proc/${pid}`);
}

/** One at a time, so that a session with many processes does not hold up the measuring of others. */
async function readEach(folders: string[], name: string): Promise<string[]> {
  const texts: string[] = [];
  for (const folder of folders) texts.push(await readFile(`${folder}/${name}`, 'latin1').catch(() => ''));
  return texts;
}

async function bytesIn(mount: string): Promise<number> {
  const found = await statfs(mount).catch(() => undefined);
  return found ? (found.blocks - found.bfree) * found.bsize + (found.files - found.ffree) * BYTES_AN_INODE : 0;
}

function total(texts: string[], field: RegExp): number {
  return sum(texts.flatMap((text) => [...text.matchAll(field)].map(([, amount]) => Number(amount))));
}

function sum(amounts: number[]): number {
  return amounts.reduce((a, b) => a + b, 0);
}

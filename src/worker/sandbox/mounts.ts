import { existsSync, lstatSync, rmSync, statSync } from 'node:fs';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { CofferdamError } from '../../base/errors.js';
import { isWithin } from '../../base/paths.js';
import type { Mount } from '../settings.js';
import { KEPT_FOLDERS, MEMORY_FOLDER, RUNTIME_FOLDER, realPath } from './paths.js';

/** Through these a session would see the host's processes, or the sockets of its services. */
const KERNEL_FOLDERS = ['/proc', '/sys', '/dev'];
const OWN_FOLDERS = [RUNTIME_FOLDER, ...Object.values(KEPT_FOLDERS), MEMORY_FOLDER, '/etc/passwd', '/run'];

/** Reads `--mount PATH[:INSIDE][:ro|:rw]`. No mount may show anything of `stateFolders`. */
export function parseMount(text: string, stateFolders: string[]): Mount {
  const refuse = (cause: string, hint: string): never => {
    throw new CofferdamError(`--mount ${text}: ${cause}`, hint);
  };
  const parts = text.split(':');
  const mode = parts.length > 1 && /^r[ow]$/.test(parts.at(-1) ?? '') ? parts.pop() : 'ro';
  const [path, inside, ...extra] = parts;
  if (!path || extra.length > 0 || (inside !== undefined && !isAbsolute(inside))) {
    return refuse('that is not a mount.', 'Write PATH, PATH:/inside/path, or either with :rw at the end.');
  }
  if (!existsSync(path)) refuse('there is nothing at that path.', 'Create it first, or correct the path.');

  const [source, target] = [realPath(path), resolve(inside ?? path)];
  const kind = statSync(source);
  if (!kind.isDirectory() && !kind.isFile()) {
    refuse('sessions could talk through a socket, a pipe or a device.', 'Mount a folder or a plain file.');
  }
  const state = stateFolders.map(realPath).find((folder) => isWithin(folder, source) || isWithin(source, folder));
  if (state) refuse(`sessions would see Cofferdam's state in ${state}.`, 'Mount a folder that is apart from it.');
  if (source === '/run' || KERNEL_FOLDERS.some((folder) => isWithin(source, folder))) {
    refuse("sessions would see the host's processes, devices or sockets.", 'Mount a folder of plain files.');
  }
  const own =
    OWN_FOLDERS.find((folder) => isWithin(folder, target)) ??
    [...KERNEL_FOLDERS, RUNTIME_FOLDER].find((folder) => isWithin(target, folder));
  if (own) refuse(`each sandbox has its own ${own}.`, `Choose another place, as in --mount ${path}:/mnt/data.`);
  return { source, target, writable: mode === 'rw' };
}

/**
 * bubblewrap makes a mount point by following its path. Inside a kept folder, an earlier claim can have put a link
 * there that leads out to the host, so this removes whatever is in the way. No process of the session may be running.
 */
export function clearMountPoints(sessionFolder: string, mounts: Mount[]): void {
  for (const { source, target } of mounts) {
    const kept = Object.entries(KEPT_FOLDERS).find(([, inside]) => isWithin(target, inside));
    if (!kept) continue;
    const [hostName, inside] = kept;
    let path = join(sessionFolder, hostName);
    const names = relative(inside, target).split('/');
    for (const [depth, name] of names.entries()) {
      path = join(path, name);
      const found = lstatSync(path, { throwIfNoEntry: false });
      const wantsFile = depth === names.length - 1 && statSync(source).isFile();
      if (wantsFile ? found?.isFile() : found?.isDirectory()) continue;
      rmSync(path, { recursive: true, force: true });
      break;
    }
  }
}

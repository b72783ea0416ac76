import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { packageRoot } from '../base/package.js';

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/etc', '/nix'];
const WRITABLE = ['/workspace', '/home/worker', '/tmp', '/var/tmp', '/mnt/session/outputs', '/mnt/memory'];

/** Node with its libraries, this package, and the folder that its dependencies are installed in. */
function programFolders(): string[] {
  const sdk = realpathSync(createRequire(import.meta.url).resolve('@anthropic-ai/sdk'));
  const node = realpathSync(process.execPath);
  const libraries = `${dirname(dirname(node))}/lib`;
  const folders = [packageRoot(), sdk.replace(/(?<=\/node_modules)\/.*/, ''), node, libraries];
  return folders.filter((path) => existsSync(path) && !SYSTEM.some((system) => `${path}/`.startsWith(`${system}/`)));
}

/**
 * The start of a command that runs in a machine of its own, held in memory. All that a leaking worker's sessions
 * share is real, and none of it touches this machine or outlives the command.
 */
export function privateMachine(): string[] {
  return [
    ...['bwrap', '--unshare-user', '--unshare-pid', '--die-with-parent', '--proc', '/proc', '--dev', '/dev'],
    ...SYSTEM.filter((path) => existsSync(path)).flatMap((path) =>
      lstatSync(path).isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--ro-bind', path, path],
    ),
    ...WRITABLE.flatMap((path) => ['--dir', path]),
    ...programFolders().flatMap((path) => ['--ro-bind', path, path]),
    ...['--setenv', 'HOME', '/home/worker', '--chdir', '/workspace'],
  ];
}

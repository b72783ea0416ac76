import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';

/** Where a sandbox finds Node and the session's program. */
export const RUNTIME_FOLDER = '/cofferdam';

/** The folders that a session keeps between claims: the name on the host, and the path inside. */
export const KEPT_FOLDERS = {
  workspace: '/workspace',
  home: '/home/agent',
  tmp: '/tmp',
  'var-tmp': '/var/tmp',
  outputs: '/mnt/session/outputs',
  journal: `${RUNTIME_FOLDER}/journal`,
} as const;

export const MEMORY_FOLDER = '/mnt/memory';

/** The writable mounts whose files take up memory. */
export const MEMORY_BACKED_FOLDERS = ['/dev', '/run', '/mnt'];

/** Follows the links in as much of `path` as exists. */
export function realPath(path: string): string {
  const full = resolve(path);
  return existsSync(full) ? realpathSync(full) : join(realPath(dirname(full)), basename(full));
}

import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';

/** A worktree's `.git` is a file that leads to the main checkout's folder. */
function mainCheckout(root: string): string {
  try {
    const own = resolve(root, readFileSync(join(root, '.git'), 'utf8').replace('gitdir:', '').trim());
    const common = resolve(own, readFileSync(join(own, 'commondir'), 'utf8').trim());
    return basename(common) === '.git' ? dirname(common) : root;
  } catch {
    return root;
  }
}

/** The root of the git repository that holds `folder`, where current clients keep a project's local settings. */
export function repositoryOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return mainCheckout(folder);
  return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder));
}

// Why something that was found must stay.
import { realpathSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import { below } from '../policy/path.js';
import type { Item } from './item.js';
import type { Scope } from './scope.js';

export const BEHIND_A_LINK = 'behind a link';

export function realPathOf(path: string): string | undefined {
  try {
    return realpathSync(path);
  } catch {
    return undefined;
  }
}

/**
 * Whether the content lies outside the entry of `root` that holds `path`. Removing the path would then only hide it
 * from the second search.
 */
export function isLinkedOut(path: string, root: string): boolean {
  const real = realPathOf(path);
  const [entry = ''] = relative(root, path).split(sep);
  return real !== undefined && below(join(realPathOf(root) ?? root, entry), real) === undefined;
}

/** A link is itself removed, but nothing is deleted through one, and no workspace goes with a folder. */
export function obstacleTo({ path, root, part, obstacle }: Item, { owner, spared }: Scope): string | undefined {
  if (obstacle) return obstacle;
  const folder = realPathOf(dirname(path));
  const real = part ? realPathOf(path) : folder && join(folder, basename(path));
  if (!real) return undefined;
  const realRoot = realPathOf(root) ?? root;
  if (folder !== join(realRoot, relative(root, dirname(path)))) return BEHIND_A_LINK;
  // A shared file may be a link, as among dotfiles. It is edited only while it stays within its place.
  if (part && !below(realRoot, real)) return BEHIND_A_LINK;
  if (spared.some(({ transcript }) => transcript.startsWith(path + sep))) return 'holds a conversation that stays';
  // A workspace around the whole place, such as the home folder, does not shield it.
  const isWorkspace = (workspace: string): boolean =>
    below(real, workspace) !== undefined ||
    (below(workspace, real) !== undefined && Boolean(below(realRoot, workspace)));
  return owner.config.boundaries.some(({ paths }) => paths.some(isWorkspace)) ? 'a workspace' : undefined;
}

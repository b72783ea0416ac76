// Copies of the plugin in the client's config folder. They outlive this package, an npx cache and our state.
import { existsSync, lstatSync, renameSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { CofferdamError } from '../../../base/errors.js';
import { distPath } from '../../../base/package.js';
import { namesIn } from '../client-files/folders.js';
import { readIfPresent, writeIfChanged } from '../client-files/json-file.js';

/** The client writes these into a plugin's folder. */
const CLIENTS_OWN = /^(\.claude-plugin[\\/]types|tsconfig\.json|\.in_use|\.orphaned_at|\.DS_Store)$/;
/** Each of these puts the files before it to use, so it is written after them. */
const WRITTEN_LAST = [join('hooks', 'hooks.json'), join('.claude-plugin', 'plugin.json')];

function filesIn(root: string, below = ''): string[] {
  const paths = namesIn(join(root, below)).map((name) => join(below, name));
  return paths
    .filter((path) => !CLIENTS_OWN.test(path))
    .flatMap((path) =>
      statSync(join(root, path), { throwIfNoEntry: false })?.isDirectory() ? filesIn(root, path) : path,
    );
}

const contentOf = (root: string, path: string): Buffer => readIfPresent(join(root, path)) ?? Buffer.alloc(0);

export function isSamePlugin(one: string, other: string): boolean {
  const paths = new Set([...filesIn(one), ...filesIn(other)]);
  return [...paths].every((path) => contentOf(one, path).equals(contentOf(other, path)));
}

/** Whether the folder is absent or holds a copy, be it a damaged one. A link is somebody's own arrangement. */
export function isOurs(folder: string): boolean {
  if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() === false) return false;
  const ours = namesIn(distPath('plugin'));
  // A draft that a killed install left behind has a file's name, and more after it.
  const isKnown = (name: string): boolean => CLIENTS_OWN.test(name) || ours.some((own) => name.startsWith(own));
  const manifest = contentOf(folder, join('.claude-plugin', 'plugin.json')).toString();
  return manifest ? /"name":\s*"cofferdam"/.test(manifest) : namesIn(folder).every(isKnown);
}

export const isOurMarketplace = (folder: string): boolean =>
  namesIn(folder).every((name) => name === '.claude-plugin' || name === 'dist' || CLIENTS_OWN.test(name));

function replaceFiles(source: string, target: string): void {
  const paths = filesIn(source).sort((one, other) => WRITTEN_LAST.indexOf(one) - WRITTEN_LAST.indexOf(other));
  for (const path of paths) writeIfChanged(join(target, path), contentOf(source, path));
  for (const path of filesIn(target)) if (!paths.includes(path)) rmSync(join(target, path), { force: true });
}

/**
 * Makes `target` a copy of `source`; false when it was one already. A folder cannot be swapped in one step, but a file
 * can, and each bundle stands alone. So a client that starts at any moment, or after a kill, finds a working guard.
 */
export function copyPlugin(source: string, target: string): boolean {
  if (isSamePlugin(source, target)) return false;
  if (existsSync(target)) replaceFiles(source, target);
  else {
    // A client would take half a copy for the plugin. It passes over a name that begins with a dot.
    const draft = join(dirname(target), `.${basename(target)}.draft`);
    replaceFiles(source, draft);
    renameSync(draft, target);
  }
  return true;
}

export function foreignFolderError(folder: string): CofferdamError {
  return new CofferdamError(
    `${folder} is a link, or holds files that are not the guard's.`,
    'Move it away, and try again.',
  );
}

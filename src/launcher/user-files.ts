// The user's own files in a boundary's folder: linked where they are tools, copied one way where a session edits them.
import { createHash } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, readlinkSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { codeOf } from '../base/errors.js';
import { below } from '../boundary/path.js';
import { namesIn } from './folders.js';
import { readIfPresent, writeIfChanged } from './json-file.js';

const LINKED = ['skills', 'commands', 'agents', 'plugins', 'output-styles', 'themes'];
const MAX_DEPTH = 5;

/** The hash of each file as it was copied, by its path below the folder. */
export type Copied = Record<string, string>;

function link(source: string, target: string): void {
  const present = lstatSync(target, { throwIfNoEntry: false });
  if (present?.isSymbolicLink() && resolve(readlinkSync(target)) !== source) rmSync(target);
  else if (present) return;
  try {
    symlinkSync(source, target, 'junction');
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
}

export function linkTools(from: string, to: string): void {
  // The client makes this one at each start, and would make it inside the boundary.
  mkdirSync(join(from, 'plugins'), { recursive: true, mode: 0o700 });
  for (const name of LINKED.filter((folder) => existsSync(join(from, folder)))) {
    const [source, target] = [join(from, name), join(to, name)];
    const madeInside = lstatSync(target, { throwIfNoEntry: false })?.isDirectory();
    if (!madeInside) link(source, target);
    else for (const child of namesIn(source)) link(join(source, child), join(target, child));
  }
}

/** A file or folder, and what its Markdown pulls in with a relative `@path`. */
function collect(root: string, path: string, found: Map<string, Buffer>, depth: number): void {
  const name = relative(root, path);
  const facts = statSync(path, { throwIfNoEntry: false });
  if (!facts || depth > MAX_DEPTH || found.has(name) || below(root, path) === undefined) return;
  if (facts.isDirectory()) for (const child of namesIn(path)) collect(root, join(path, child), found, depth + 1);
  const content = facts.isFile() ? readIfPresent(path) : undefined;
  if (!content) return;
  found.set(name, content);
  for (const [, imported = ''] of content.toString().matchAll(/(?:^|\s)@([^\s~/]\S*\.md)\b/g)) {
    collect(root, resolve(dirname(path), imported), found, depth + 1);
  }
}

const hashOf = (content: Buffer): string => createHash('sha256').update(content).digest('hex');

/** An edit made inside the boundary stays there. When the user's file changes too, the edit is set aside. */
export function copyInstructions(from: string, to: string, before: Copied, say: (note: string) => void): Copied {
  const sources = new Map<string, Buffer>();
  for (const name of ['CLAUDE.md', 'rules', 'keybindings.json']) collect(from, join(from, name), sources, 0);
  const copied = Object.fromEntries([...sources].map(([name, content]) => [name, hashOf(content)]));
  for (const name of new Set([...Object.keys(before), ...sources.keys()])) {
    const [target, content] = [join(to, name), sources.get(name)];
    const own = readIfPresent(target);
    const edited = own && ![before[name], copied[name]].includes(hashOf(own));
    if (edited && (!content || before[name] === copied[name])) continue;
    if (edited) {
      const aside = `${target}.${hashOf(own).slice(0, 8)}.bak`;
      renameSync(target, aside);
      say(`Your ${name} has changed, so this boundary's edited copy is now ${aside}.`);
    }
    if (content) writeIfChanged(target, content);
    else rmSync(target, { force: true });
  }
  return copied;
}

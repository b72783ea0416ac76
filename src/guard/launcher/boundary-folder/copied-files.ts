// The user's instructions, commands and agents in a boundary's folder. They are copied one way, since sessions edit them.

import { createHash } from 'node:crypto';
import { chmodSync, renameSync, rmSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { decodeText } from '../../../base/text.js';
import { below } from '../../policy/path.js';
import { namesIn } from '../client-files/folders.js';
import { readIfPresent, writeIfChanged } from '../client-files/json-file.js';
import { unlinkFolder } from './linked-tools.js';

const FOLDERS = ['commands', 'agents', 'output-styles'];
/** A folder of agents is often a clone. */
const NEVER_COPIED = ['.git', 'node_modules'];
const MAX_DEPTH = 8;

/** The hash of each file as it was copied, by its path below the folder. */
export type CopiedHashes = Record<string, string>;

/** A file or folder, and what its Markdown pulls in with a relative `@path`. */
function collect(root: string, path: string, found: Map<string, Buffer>, depth: number): void {
  const name = relative(root, path);
  const facts = statSync(path, { throwIfNoEntry: false });
  if (!facts || depth > MAX_DEPTH || found.has(name) || below(root, path) === undefined) return;
  const children = facts.isDirectory() ? namesIn(path).filter((child) => !NEVER_COPIED.includes(child)) : [];
  for (const child of children) collect(root, join(path, child), found, depth + 1);
  const content = facts.isFile() ? readIfPresent(path) : undefined;
  if (!content) return;
  found.set(name, content);
  for (const [, imported = ''] of decodeText(content).matchAll(/(?:^|\s)@([^\s~/]\S*\.md)\b/g)) {
    collect(root, resolve(dirname(path), imported), found, depth + 1);
  }
}

const hashOf = (content: Buffer): string => createHash('sha256').update(content).digest('hex');

/** An edit or a removal inside the boundary stays there. When the user's file changes too, the edit is set aside. */
export function copyInstructions(
  from: string,
  to: string,
  before: CopiedHashes,
  say: (note: string) => void,
): CopiedHashes {
  const sources = new Map<string, Buffer>();
  for (const name of FOLDERS) unlinkFolder(from, to, name, true);
  for (const name of ['CLAUDE.md', 'rules', 'keybindings.json', ...FOLDERS])
    collect(from, join(from, name), sources, 0);
  const copied = Object.fromEntries([...sources].map(([name, content]) => [name, hashOf(content)]));
  for (const name of new Set([...Object.keys(before), ...sources.keys()])) {
    const target = join(to, name);
    const content = sources.get(name);
    const own = readIfPresent(target);
    if (!own && before[name]) continue;
    // An import may name a file there, and a write or a removal would go through the link to the user's own.
    if (/^(skills|plugins|themes)[\\/]/.test(name)) continue;
    const edited = own && ![before[name], copied[name]].includes(hashOf(own));
    if (edited && (!content || before[name] === copied[name])) continue;
    if (edited) {
      const aside = `${target}.${hashOf(own).slice(0, 8)}.bak`;
      renameSync(target, aside);
      say(`Your ${name} has changed, so this boundary's edited copy is now ${aside}.`);
    }
    if (content) writeIfChanged(target, content);
    else rmSync(target, { force: true });
    if (content && !own && statSync(join(from, name)).mode & 0o100) chmodSync(target, 0o700);
  }
  return copied;
}

// Auto memory. That of the boundary's own folders goes whole; elsewhere, the lines that were written inside it.
import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stringIn } from '../../../base/json.js';
import { count } from '../../../base/text.js';
import { namesIn } from '../../launcher/client-files/folders.js';
import { readJsonObject, writeIfChanged } from '../../launcher/client-files/json-file.js';
import { isSameBoundary, type Label } from '../../policy/label.js';
import { below, resolvePath } from '../../policy/path.js';
import { ownersOf } from '../../policy/place.js';
import { hasWords, viewNote } from '../../state/note-lines.js';
import { entriesOf, factsOf, filesBelow, linksBelow, noteFoldersOf, textOf } from '../client-files.js';
import { type Item, type Place, whole } from '../item.js';
import type { Scope } from '../scope.js';

interface NoteFolder {
  path: string;
  root: string;
  /** It is the memory of one of the boundary's working folders. */
  isOwn: boolean;
}

async function inNote(path: string, folder: NoteFolder, { owner }: Scope): Promise<Item[]> {
  const { label, config, folders } = owner;
  const isIt = (other: Label): boolean => isSameBoundary(other, label, config);
  const isOther = (other: Label): boolean => !isIt(other) && other.name !== label.provider;
  const linesBy = async (wrote: (other: Label) => boolean): Promise<Set<string>> =>
    (await viewNote(folders.state, realpathSync(path), wrote))?.hidden ?? new Set();
  const [own, others] = [await linesBy(isIt), await linesBy(isOther)];
  if (!folder.isOwn && own.size === 0) return [];

  const goes = (line: string): boolean =>
    hasWords(line) && !others.has(line.trim()) && (folder.isOwn || own.has(line.trim()));
  const lines = (): string[] => textOf(path).split(/(?<=\n)/);
  const rest = (): string =>
    lines()
      .filter((line) => !goes(line))
      .join('');
  const projects = join(folder.root, 'projects');
  if (!hasWords(rest())) return [whole(path, folder.root, below(projects, path) ? projects : folder.path)];
  const { length } = lines().filter(goes);
  if (length === 0) return [];
  return [{ path, root: folder.root, part: count(length, 'line'), remove: () => writeIfChanged(path, rest()) }];
}

/** Where the user's settings have moved the memory. In a workspace it is not ours to change. */
function movedMemory({ owner: { folders, config } }: Scope): NoteFolder[] {
  const setting = stringIn(readJsonObject(join(folders.config, 'settings.json')), 'autoMemoryDirectory');
  const path = setting && resolvePath(setting, folders.config, folders.state.home);
  return path && ownersOf([path], config).length === 0 ? [{ path, root: path, isOwn: false }] : [];
}

export const memory: Place = {
  id: 'memory',
  title: 'Auto memory',
  async find(scope) {
    const root = scope.owner.folders.config;
    const projects = join(root, 'projects');
    const isOwn = (project: string): boolean => scope.workingFolders.isOwnProject(project);
    const usual = noteFoldersOf(root).map((path) => ({ path, root, isOwn: isOwn(dirname(path)) }));
    const items: Item[] = [];
    for (const folder of [...usual, ...movedMemory(scope)]) {
      // The folder itself may be a link. What lies behind it is then listed, and stays.
      const notes = entriesOf(folder.path).flatMap(filesBelow);
      for (const note of notes) items.push(...(await inNote(note, folder, scope)));
      const links = folder.isOwn ? entriesOf(folder.path).flatMap(linksBelow) : [];
      items.push(...links.map((link) => whole(link, root, projects)));
    }
    const isEmpty = (path: string): boolean => factsOf(path)?.isDirectory() === true && namesIn(path).length === 0;
    const empty = entriesOf(projects)
      .filter(isOwn)
      .flatMap((project) => [join(project, 'memory'), project])
      .filter(isEmpty);
    return [...items, ...empty.map((path) => whole(path, root, projects))];
  },
};

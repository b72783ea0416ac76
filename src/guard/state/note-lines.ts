// Which lines of the client's notes (auto memory, plans) were written inside a boundary. One file such as MEMORY.md
// serves every session in a project, so it is the lines that are labelled, by their hashes, and not the file.
import { CofferdamError } from '../../base/errors.js';
import { decodeText } from '../../base/text.js';
import { shortHash } from '../policy/hash.js';
import { isLabel, type Label } from '../policy/label.js';
import { MAX_READ_BYTES } from './files.js';
import { pathKey } from './marks.js';
import { damagedFileError, readDocuments, type State, writeDocument } from './state.js';

/** A note as one place may see it. Lines are trimmed, and those with no letter or digit are in neither set. */
export interface NoteView {
  shown: Set<string>;
  hidden: Set<string>;
}

export const hasWords = (line: string): boolean => /[\p{L}\p{N}]/u.test(line);

const folderFor = async (path: string): Promise<string> => `notes/${await pathKey(path)}`;

async function linesOf({ files }: State, path: string): Promise<Map<string, string>> {
  const bytes = (await files.read(path)) ?? new Uint8Array(0);
  if (bytes.length === MAX_READ_BYTES)
    throw new CofferdamError(`${path} is larger than 4 MB.`, 'Shorten it or move it away.');
  const lines = decodeText(bytes)
    .split('\n')
    .map((line) => line.trim())
    .filter(hasWords);
  return new Map(await Promise.all(lines.map(async (line) => [await shortHash(line), line] as const)));
}

/**
 * Call it before the write, and what it returns after. In between, or for good after a crash, every line that was not
 * there before counts as the boundary's. `isNew` is for a file that turned up only after the write.
 */
export async function beginWrite(
  state: State,
  path: string,
  label: Label,
  isNew = false,
): Promise<() => Promise<void>> {
  const name = `${await folderFor(path)}/${crypto.randomUUID()}.json`;
  const before = new Set(isNew ? [] : (await linesOf(state, path)).keys());
  await writeDocument(state, name, { label, allBut: [...before] });
  return async () => {
    const added = [...(await linesOf(state, path)).keys()].filter((hash) => !before.has(hash));
    if (added.length > 0) await writeDocument(state, name, { label, only: added });
    else await state.files.remove(`${state.root}/${name}`);
  };
}

/** Undefined when nothing in the file is hidden. */
export async function viewNote(
  state: State,
  path: string,
  isForeign: (label: Label) => boolean,
): Promise<NoteView | undefined> {
  const folder = await folderFor(path);
  const rules = [...(await readDocuments(state, folder))].flatMap(([name, { label, allBut, only }]) => {
    const hashes = allBut ?? only;
    if (!isLabel(label) || !Array.isArray(hashes)) throw damagedFileError(`${state.root}/${folder}/${name}`);
    return isForeign(label) ? [{ listed: new Set<unknown>(hashes), hidesListed: allBut === undefined }] : [];
  });
  if (rules.length === 0) return undefined;
  const view: NoteView = { shown: new Set(), hidden: new Set() };
  for (const [hash, line] of await linesOf(state, path)) {
    view[rules.some(({ listed, hidesListed }) => listed.has(hash) === hidesListed) ? 'hidden' : 'shown'].add(line);
  }
  return view.hidden.size > 0 ? view : undefined;
}

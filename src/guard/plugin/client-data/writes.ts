// What a boundary's tool calls leave where other sessions will load it.

import { labelOf } from '../../policy/label.js';
import { beginWrite } from '../../state/note-lines.js';
import type { NamedPath } from '../shell/named-path.js';
import type { ClientData } from './client-data.js';

const SHARED_INSTRUCTIONS = /\/((CLAUDE(\.local)?|AGENTS)\.md|\.claude\/rules\/.+\.md)$/i;

/** Instruction files are the user's to share, so an edit from inside a boundary is allowed and pointed out. */
export function sharingNotice(clientData: ClientData, named: readonly NamedPath[], command = ''): string | undefined {
  const edits = ({ path, reads, writes }: NamedPath): boolean =>
    writes &&
    (!reads || /\b(tee|sed\s+-i|cp|mv)\b/.test(command)) &&
    (SHARED_INSTRUCTIONS.test(path) || /^rules\//.test(clientData.layout.inClientFolder(path) ?? ''));
  const file = clientData.session.place.boundary && named.find(edits)?.path;
  return file && `Cofferdam: sessions outside this boundary load ${file} too. Keep this boundary's data out of it.`;
}

/** Labels what a boundary's tool call adds to the notes. Call it before the tool, and what it returns after. */
export async function watchNotes(clientData: ClientData, named: readonly NamedPath[]): Promise<() => Promise<void>> {
  const { state, place } = clientData.session;
  const paths = named.filter(({ path, writes }) => writes && clientData.layout.isNote(path)).map(({ path }) => path);
  if (!place.boundary || paths.length === 0) return async () => {};
  const label = labelOf(place.boundary);

  /** With links followed as far as the path exists, since a note is looked up by its real path. */
  const real = async (path: string): Promise<string> => {
    const cut = path.lastIndexOf('/');
    const facts = await state.files.stat(path);
    if (facts) return facts.realPath;
    return cut > 0 ? (await real(path.slice(0, cut))) + path.slice(cut) : path;
  };
  const present = async (): Promise<string[]> =>
    (await Promise.all(paths.map((path) => clientData.layout.filesAt(path)))).flat();
  const before = new Set([...(await present()), ...paths.filter((path) => /^[^*?]*\.md$/.test(path))]);
  const ends = await Promise.all([...before].map(async (path) => beginWrite(state, await real(path), label)));
  return async () => {
    const created = (await present()).filter((path) => !before.has(path));
    ends.push(...(await Promise.all(created.map(async (path) => beginWrite(state, await real(path), label, true)))));
    await Promise.all(ends.map((end) => end()));
  };
}

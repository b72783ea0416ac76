// Tool calls: what they may read of the client's stores, and what a boundary's session leaves there.
import { labelOf } from '../../boundary/label.js';
import { resolvePath } from '../../boundary/path.js';
import { beginWrite } from '../../state/written.js';
import { object, type Ruling } from '../guard.js';
import type { Named } from './named-paths.js';
import { SESSION_ID, type Stores, some } from './stores.js';

const SHARED_INSTRUCTIONS = /\/((CLAUDE(\.local)?|AGENTS)\.md|\.claude\/rules\/.+\.md)$/i;
const ID = SESSION_ID.source;
/** A row of a transcript or of the prompt history, or a line that a search prints under a conversation's file name. */
const QUOTED_CONVERSATION = new RegExp(`"sessionId": ?"(${ID})"|(${ID})(?:\\.jsonl|/[^\\s:]{1,200}):\\S`, 'g');
const QUOTED_NOTE = /^(.{1,500}\/(?:memory|plans)\/[^:\n]{1,200}\.md):(?:\d+:)?(.*)$/gm;

export async function judgeReads(stores: Stores, named: readonly Named[]): Promise<Ruling> {
  const paths = [...new Set(named.filter(({ reads }) => reads).map(({ path }) => path))];
  const held = await Promise.all(paths.map((path) => stores.holdsForeign(path)));
  const path = paths[held.indexOf(true)];
  if (path === undefined) return {};
  const next = "Name this side's own files instead, or work in that boundary with `cofferdam run`.";
  return object(stores.session, 'store', `${path} holds text from a conversation in another boundary. ${next}`);
}

/** Catches a search that began above the config folder, by what it printed. */
export async function judgeOutput(stores: Stores, output: string): Promise<Ruling> {
  const { cwd, state } = stores.session;
  const ids = new Set([...output.matchAll(QUOTED_CONVERSATION)].map(([, field, file]) => field ?? file ?? ''));
  const quotesHiddenLine = async ([, path = '', line = '']: RegExpExecArray): Promise<boolean> => {
    const hidden = (await stores.viewNote(resolvePath(path, cwd, state.home)))?.hidden ?? [];
    return line.trim() !== '' && [...hidden].some((text) => text.includes(line.trim()));
  };
  const notes = output.includes('.md:') ? [...output.matchAll(QUOTED_NOTE)] : [];
  if (!(await some([...ids], (id) => stores.sessionIsForeign(id))) && !(await some(notes, quotesHiddenLine))) return {};
  const next = "Search again, and leave Claude Code's config folder out.";
  return object(stores.session, 'store', `The output has text from a conversation in another boundary. ${next}`);
}

/** Instruction files are the user's to share, so an edit from inside a boundary is allowed and pointed out. */
export function sharingNotice(stores: Stores, named: readonly Named[], command = ''): string | undefined {
  const edits = ({ path, reads, writes }: Named): boolean =>
    writes &&
    (!reads || /\b(tee|sed\s+-i|cp|mv)\b/.test(command)) &&
    (SHARED_INSTRUCTIONS.test(path) || /^rules\//.test(stores.inClientFolder(path) ?? ''));
  const file = stores.session.place.boundary && named.find(edits)?.path;
  return file && `Cofferdam: sessions outside this boundary load ${file} too. Keep this boundary's data out of it.`;
}

/** Labels what a boundary's tool call adds to the notes. Call it before the tool, and what it returns after. */
export async function watchNotes(stores: Stores, named: readonly Named[]): Promise<() => Promise<void>> {
  const { state, place } = stores.session;
  const paths = named.filter(({ path, writes }) => writes && stores.isNote(path)).map(({ path }) => path);
  if (!place.boundary || paths.length === 0) return async () => {};
  const label = labelOf(place.boundary);

  /** With links followed as far as the path exists, since a note is looked up by its real path. */
  const real = async (path: string): Promise<string> => {
    const cut = path.lastIndexOf('/');
    return (
      (await state.files.stat(path))?.realPath ?? (cut > 0 ? (await real(path.slice(0, cut))) + path.slice(cut) : path)
    );
  };
  const present = async (): Promise<string[]> => (await Promise.all(paths.map((path) => stores.filesAt(path)))).flat();
  const before = new Set([...(await present()), ...paths.filter((path) => /^[^*?]*\.md$/.test(path))]);
  const ends = await Promise.all([...before].map(async (path) => beginWrite(state, await real(path), label)));
  return async () => {
    const created = (await present()).filter((path) => !before.has(path));
    ends.push(...(await Promise.all(created.map(async (path) => beginWrite(state, await real(path), label, true)))));
    await Promise.all(ends.map((end) => end()));
  };
}

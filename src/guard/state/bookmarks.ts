// Reads a transcript for the guard. How far a file was read is kept, so that later reads cost only what was added.
import { isObject } from '../../base/json.js';
import { shortHash } from '../policy/hash.js';
import { isLabel } from '../policy/label.js';
import { isProvider } from '../policy/provider.js';
import { emptyOrigin, OriginFinder, type PendingTurns, type TranscriptOrigin } from '../transcript/origin.js';
import { type Position, TranscriptParser } from '../transcript/parser.js';
import { type Files, MAX_READ_BYTES } from './files.js';
import { pathKey } from './marks.js';
import { damagedFileError, readDocument, type State, writeDocument } from './state.js';

const TAIL_BYTES = 256;
/** A long read saves its place this often, so that one cut short by a time limit goes on at the next try. */
const CHUNKS_A_SAVE = 8;
/** Reading this much again costs less than saving the place. */
const UNSAVED_BYTES = 64 * 1024;

interface Bookmark extends TranscriptOrigin {
  next: Position;
  /** A hash of the bytes before `next`, which shows that the file has only grown. */
  tail: string;
  /** Set while the end has not been reached. */
  pending?: PendingTurns | undefined;
}

function isBookmark(value: unknown): value is Bookmark {
  if (!isObject(value)) return false;
  const { next, stamped, unseen } = value;
  const hasPlace = isObject(next) && typeof next.offset === 'number';
  const hasLabels = Array.isArray(stamped) && stamped.every(isLabel);
  return hasPlace && hasLabels && isObject(unseen) && Object.keys(unseen).every(isProvider);
}

async function tailOf(files: Files, path: string, { offset }: Position): Promise<string> {
  const length = Math.min(offset, TAIL_BYTES);
  const bytes = length > 0 ? await files.read(path, offset - length, length) : undefined;
  return shortHash(bytes ?? '');
}

/** Gives `finder` the rows from `from` to the end of the file. Returns where a later read goes on. */
async function readRows(
  files: Files,
  path: string,
  finder: OriginFinder,
  from?: Position,
  save?: (next: Position) => Promise<unknown>,
): Promise<Position> {
  const parser = new TranscriptParser(from && { from });
  for (let offset = from?.offset ?? 0, chunks = 1; ; offset += MAX_READ_BYTES, chunks++) {
    const chunk = (await files.read(path, offset, MAX_READ_BYTES)) ?? new Uint8Array(0);
    const { rows, next } = parser.push(chunk);
    for (const row of rows) finder.take(row);
    if (chunk.length < MAX_READ_BYTES) break;
    if (chunks % CHUNKS_A_SAVE === 0) await save?.(next);
  }
  const { rows, next } = parser.end();
  for (const row of rows) finder.take(row);
  return next;
}

async function transcriptsBelow(files: Files, folder: string): Promise<string[]> {
  const found = (await files.list(folder)).map(({ name, kind }) => {
    if (kind === 'dir') return transcriptsBelow(files, `${folder}/${name}`);
    return name.endsWith('.jsonl') ? [`${folder}/${name}`] : [];
  });
  return (await Promise.all(found)).flat();
}

async function readSubagents(files: Files, parent: string, finder: OriginFinder): Promise<void> {
  if (!parent.endsWith('.jsonl')) return;
  for (const path of await transcriptsBelow(files, `${parent.slice(0, -'.jsonl'.length)}/subagents`)) {
    await readRows(files, path, finder);
    finder.endTurn();
  }
}

/** Undefined when there is no such file. Turns that began up to `seenUntil` ran under the guard. */
export async function readOrigin(state: State, path: string, seenUntil: number): Promise<TranscriptOrigin | undefined> {
  const { files } = state;
  const name = `read/${await pathKey(path)}.json`;
  const [facts, saved] = await Promise.all([files.stat(path), readDocument(state, name)]);
  if (!facts) return undefined;
  if (saved && !isBookmark(saved)) throw damagedFileError(`${state.root}/${name}`);
  const kept = saved && saved.tail === (await tailOf(files, path, saved.next)) ? saved : undefined;
  if (kept?.next.offset === facts.size && !kept.pending) return kept;

  const unseenBefore = JSON.stringify([kept?.unseen, kept?.relayed ?? []]);
  const finder = new OriginFinder(kept ?? emptyOrigin(), seenUntil, kept?.pending);
  const save = async (next: Position, pending?: PendingTurns): Promise<void> => {
    const bookmark: Bookmark = { ...finder.found, next, pending, tail: await tailOf(files, path, next) };
    // It only saves time, so a disk that cannot take it stops nothing.
    await writeDocument(state, name, bookmark).catch(() => {});
  };
  if (!kept) await readSubagents(files, path, finder);
  const end = await readRows(files, path, finder, kept?.next, (next) => save(next, finder.pending));
  finder.finish();

  const isNews = !kept || kept.pending || JSON.stringify([finder.found.unseen, finder.found.relayed]) !== unseenBefore;
  if (isNews || end.offset - kept.next.offset > UNSAVED_BYTES) await save(end);
  return finder.found;
}

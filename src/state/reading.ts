// What a transcript itself tells: our stamps, and the providers' ids in turns that we did not see. How far a file was
// read is kept, so that later reads cost only what was added.
import { isObject } from '../base/json.js';
import { shortHash } from '../boundary/hash.js';
import { distinct, isLabel, type Label } from '../boundary/label.js';
import { isProvider, PROVIDERS, type Provider } from '../boundary/provider.js';
import { evidenceIn, stampIn } from '../boundary/row.js';
import { type Position, TranscriptParser } from '../transcript/parser.js';
import type { Row } from '../transcript/row.js';
import { type Files, MAX_READ_BYTES } from './files.js';
import { pathKey } from './marks.js';
import { damaged, readDocument, type State, writeDocument } from './state.js';

/** Later than any real time, for a row that has none. */
const UNDATED = Number.MAX_SAFE_INTEGER;
const TAIL_BYTES = 256;
/** A long read saves its place this often, so that one cut short by a time limit goes on at the next try. */
const CHUNKS_A_SAVE = 8;
/** Reading this much again costs less than saving the place. */
const UNSAVED_BYTES = 64 * 1024;

export interface Reading {
  /** The labels of every stamp. */
  stamped: Label[];
  /** For each provider that is a boundary: when the latest turn began that ran there unseen. */
  unseen: Partial<Record<Provider, number>>;
  replies: boolean;
  /** Some stamp or id says where a reply was made. */
  origin: boolean;
}

interface Bookmark extends Reading {
  next: Position;
  /** A hash of the bytes before `next`, which shows that the file has only grown. */
  tail: string;
  /** When the turn in progress began. */
  turnStart?: number | undefined;
  /** Set while the end has not been reached. */
  pending?: Pending | undefined;
}

/** What is weighed only at the end of a read. */
interface Pending {
  /** For each provider that is a boundary: when the latest turn began that ran there. */
  latest: Partial<Record<Provider, number>>;
  seenUntil: number;
  route?: string | undefined;
}

export const NOTHING_READ: Readonly<Reading> = { stamped: [], unseen: {}, replies: false, origin: false };

class Reader {
  readonly pending: Pending;

  constructor(
    readonly bookmark: Bookmark,
    seenUntil: number,
  ) {
    this.pending = {
      latest: {},
      ...bookmark.pending,
      seenUntil: Math.max(seenUntil, bookmark.pending?.seenUntil ?? 0),
    };
  }

  take(row: Row): void {
    const { bookmark, pending } = this;
    const time = (): number => Date.parse(row.timestamp ?? '') || UNDATED;
    const stamp = stampIn(row.ours);
    if (stamp) {
      Object.assign(bookmark, {
        stamped: distinct([...bookmark.stamped, ...stamp.labels]),
        origin: true,
        turnStart: undefined,
      });
      pending.seenUntil = Math.max(pending.seenUntil, Date.parse(stamp.seenUntil) || 0);
    }
    if (row.prompt) bookmark.turnStart = time();
    if (row.type === 'assistant') bookmark.replies = true;
    if (row.type === 'api-request-route') pending.route = row.provider;
    // The client's own note of its provider tells what ids cannot: Foundry, or a turn that got no reply. The note can be
    // stale, so it is heard only for a conversation that we have never seen.
    const noted =
      row.type === 'api-request' && pending.seenUntil === 0 && isProvider(pending.route) ? pending.route : undefined;
    const provider = noted ?? evidenceIn(row)?.provider;
    if (!provider) return;
    bookmark.origin = true;
    if (PROVIDERS[provider].enclosed)
      pending.latest[provider] = Math.max(pending.latest[provider] ?? 0, bookmark.turnStart ?? time());
  }

  /** A stamp comes after the rows that it vouches for, so ids are weighed only at the end. */
  finish(): void {
    const { latest, seenUntil } = this.pending;
    Object.assign(
      this.bookmark.unseen,
      Object.fromEntries(Object.entries(latest).filter(([, time]) => time > seenUntil)),
    );
  }

  async read(
    files: Files,
    path: string,
    from?: Position,
    save?: (next: Position) => Promise<unknown>,
  ): Promise<Position> {
    const parser = new TranscriptParser(from && { from });
    for (let offset = from?.offset ?? 0, chunks = 1; ; offset += MAX_READ_BYTES, chunks++) {
      const chunk = (await files.read(path, offset, MAX_READ_BYTES)) ?? new Uint8Array(0);
      const { rows, next } = parser.push(chunk);
      for (const row of rows) this.take(row);
      if (chunk.length < MAX_READ_BYTES) break;
      if (chunks % CHUNKS_A_SAVE === 0) await save?.(next);
    }
    const { rows, next } = parser.end();
    for (const row of rows) this.take(row);
    return next;
  }
}

async function tailOf(files: Files, path: string, { offset }: Position): Promise<string> {
  const length = Math.min(offset, TAIL_BYTES);
  return shortHash((length > 0 && (await files.read(path, offset - length, length))) || '');
}

function isBookmark(value: unknown): value is Bookmark {
  if (!isObject(value) || !isObject(value.next) || !isObject(value.unseen) || !Array.isArray(value.stamped))
    return false;
  return (
    typeof value.next.offset === 'number' && value.stamped.every(isLabel) && Object.keys(value.unseen).every(isProvider)
  );
}

async function subagentFiles(files: Files, folder: string): Promise<string[]> {
  const found = (await files.list(folder)).map(({ name, kind }) => {
    if (kind === 'dir') return subagentFiles(files, `${folder}/${name}`);
    return name.endsWith('.jsonl') ? [`${folder}/${name}`] : [];
  });
  return (await Promise.all(found)).flat();
}

/** Undefined when there is no such file. Turns that began up to `seenUntil` ran under the guard. */
export async function readEvidence(state: State, path: string, seenUntil: number): Promise<Reading | undefined> {
  const { files } = state;
  const name = `read/${await pathKey(path)}.json`;
  const [facts, saved] = await Promise.all([files.stat(path), readDocument(state, name)]);
  if (!facts) return undefined;
  if (saved && !isBookmark(saved)) throw damaged(`${state.root}/${name}`);
  const kept = saved && saved.tail === (await tailOf(files, path, saved.next)) ? saved : undefined;
  if (kept?.next.offset === facts.size && !kept.pending) return kept;

  const unseenBefore = JSON.stringify(kept?.unseen);
  const reader = new Reader(kept ?? { ...NOTHING_READ, unseen: {}, next: { offset: 0, line: 1 }, tail: '' }, seenUntil);
  if (!kept && path.endsWith('.jsonl')) {
    for (const file of await subagentFiles(files, `${path.slice(0, -'.jsonl'.length)}/subagents`)) {
      await reader.read(files, file);
      reader.bookmark.turnStart = undefined;
    }
  }
  const save = async (next: Position, pending?: Pending): Promise<Bookmark> => {
    const bookmark = { ...reader.bookmark, next, pending, tail: await tailOf(files, path, next) };
    // It only saves time, so a disk that cannot take it stops nothing.
    await writeDocument(state, name, bookmark).catch(() => {});
    return bookmark;
  };
  const end = await reader.read(files, path, kept?.next, (next) => save(next, reader.pending));
  reader.finish();
  const isNews = !kept || kept.pending || JSON.stringify(kept.unseen) !== unseenBefore;
  return isNews || end.offset - kept.next.offset > UNSAVED_BYTES ? save(end) : reader.bookmark;
}

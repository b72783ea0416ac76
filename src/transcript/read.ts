// Reads Claude Code's JSONL transcripts in flat memory. It needs only Node, because the command hooks bundle it.
import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { scanLine } from './line.js';
import type { Row } from './row.js';

/** Of a longer line only this much is read, and the line is reported in `unreadLines`. */
export const MAX_LINE_BYTES = 64 * 1024 * 1024;
const CHUNK_BYTES = 256 * 1024;
const NEWLINE = 0x0a;

/** The start of a line. */
export interface Position {
  offset: number;
  line: number;
}

export interface Batch {
  rows: Row[];
  /** Lines with a cut-off record. What is left of it is in `rows`. */
  damagedLines: number[];
  /** Lines that were read only in part, so that evidence may have been missed. */
  unreadLines: number[];
  /** Where a later read goes on. A last line with no line break may still grow: it is read, and then read again. */
  next: Position;
}

export interface ReadOptions {
  /** A `next` from an earlier read. The caller checks that the file has only grown since. */
  from?: Position;
  maxLineBytes?: number;
  chunkBytes?: number;
}

/** Yields the rows of a file in order, a batch at a time. Throws the system's error when the file cannot be read. */
export function* readTranscript(path: string, options: ReadOptions = {}): Generator<Batch, void> {
  // Without O_NONBLOCK, opening a named pipe would wait for ever.
  const file = openSync(path, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
  try {
    if (!fstatSync(file).isFile()) throw new Error(`${path} is not a regular file`);
    yield* batches(sourceOf(file), options);
  } finally {
    closeSync(file);
  }
}

interface Source {
  /** How many bytes of the file give one byte here. */
  width: number;
  read(into: Buffer, at: number, length: number, offset: number): number;
}

/** UTF-16, as PowerShell saves it, is narrowed to one byte a character. Every field that we keep is ASCII. */
function sourceOf(file: number): Source {
  const mark = Buffer.alloc(2);
  readSync(file, mark, 0, 2, 0);
  const low = { fffe: 0, feff: 1 }[mark.toString('hex')];
  if (low === undefined)
    return { width: 1, read: (into, at, length, offset) => readSync(file, into, at, length, offset) };
  return {
    width: 2,
    read(into, at, length, offset): number {
      const wide = Buffer.allocUnsafe(length * 2);
      const units = readSync(file, wide, 0, wide.length, offset) >> 1;
      for (let index = 0; index < units; index++) {
        const unit = low === 0 ? wide.readUInt16LE(index * 2) : wide.readUInt16BE(index * 2);
        into[at + index] = unit < 0x80 ? unit : unit === 0xfeff ? 0x20 : 0x3f;
      }
      return units;
    },
  };
}

function* batches(source: Source, options: ReadOptions): Generator<Batch, void> {
  const { from = { offset: 0, line: 1 }, maxLineBytes = MAX_LINE_BYTES, chunkBytes = CHUNK_BYTES } = options;
  let buffer = Buffer.allocUnsafe(2 * chunkBytes);
  let [next, offset] = [from, from.offset];
  /** The bytes of an unfinished line, at the start of the buffer. */
  let held = 0;
  /** The unfinished line is past the limit and has been reported. */
  let skipping = false;

  for (;;) {
    if (held + chunkBytes > buffer.length) {
      // The system gives memory only to the pages that get used, so there is no need to grow in steps.
      const larger = Buffer.allocUnsafe(Math.max(maxLineBytes, held) + chunkBytes);
      buffer.copy(larger, 0, 0, held);
      buffer = larger;
    }
    const got = source.read(buffer, held, chunkBytes, offset);
    offset += got * source.width;
    const bytes = buffer.subarray(0, held + got);
    const batch: Batch = { rows: [], damagedLines: [], unreadLines: [], next };
    let [start, line] = [0, next.line];
    const scan = (end: number): void => {
      const stop = Math.min(end, start + maxLineBytes);
      const state = scanLine(bytes, start, stop, line, batch.rows);
      if (stop < end || state === 'unread') batch.unreadLines.push(line);
      else if (state === 'damaged') batch.damagedLines.push(line);
    };

    for (let end = bytes.indexOf(NEWLINE, held); end !== -1; end = bytes.indexOf(NEWLINE, start)) {
      if (!skipping) scan(end);
      skipping = false;
      start = end + 1;
      line++;
    }
    held = bytes.length - start;
    if (line !== next.line) next = { offset: offset - held * source.width, line };
    if (!skipping && held > 0 && (got === 0 || held > maxLineBytes)) {
      scan(bytes.length);
      skipping = true;
    }
    if (skipping) held = 0;
    else if (start > 0) buffer.copyWithin(0, start, start + held);

    batch.next = next;
    yield batch;
    if (got === 0) return;
  }
}

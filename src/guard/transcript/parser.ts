// Turns the bytes of a Claude Code transcript into rows, in flat memory. It runs without Node.
import { type ByteKit, PORTABLE_KIT } from './bytes.js';
import { LineScanner } from './line.js';
import type { Row } from './row.js';

/** Of a longer line only this much is read, and the line is reported in `unreadLines`. */
export const MAX_LINE_BYTES = 64 * 1024 * 1024;
const SMALL_BUFFER_BYTES = 1024 * 1024;
const NEWLINE = 0x0a;

/** The start of a line. */
export interface Position {
  offset: number;
  line: number;
  /** Set in a file that was saved as UTF-16, as PowerShell does. */
  utf16?: 'le' | 'be';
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

export interface ParserOptions {
  /** A `next` from an earlier read. The caller checks that the file has only grown since. */
  from?: Position;
  maxLineBytes?: number;
  kit?: ByteKit;
  /** Sets `record` on rows, which costs several times as much. In UTF-16, each letter beyond ASCII becomes `?`. */
  keepsRecords?: boolean;
}

export class TranscriptParser {
  private readonly kit: ByteKit;
  private readonly maxLineBytes: number;
  private readonly keepsRecords: boolean;
  private next: Position;
  /** How much of the file has been pushed. */
  private offset: number;
  /** It starts with the `held` bytes of an unfinished line. */
  private buffer: Uint8Array;
  private held = 0;
  /** The unfinished line is past the limit and has been reported. */
  private skipping = false;
  /** The first half of a UTF-16 character that a chunk ended in. */
  private half: number | undefined;

  constructor({
    from = { offset: 0, line: 1 },
    maxLineBytes = MAX_LINE_BYTES,
    kit = PORTABLE_KIT,
    keepsRecords = false,
  }: ParserOptions = {}) {
    this.kit = kit;
    this.keepsRecords = keepsRecords;
    this.maxLineBytes = maxLineBytes;
    this.next = from;
    this.offset = from.offset;
    this.buffer = kit.allocate(0);
  }

  /** Takes the next bytes of the file, of which the first two come together. It keeps no hold of `chunk`. */
  push(chunk: Uint8Array): Batch {
    if (this.offset === 0 && chunk[0] === 0xff && chunk[1] === 0xfe) this.next = { ...this.next, utf16: 'le' };
    if (this.offset === 0 && chunk[0] === 0xfe && chunk[1] === 0xff) this.next = { ...this.next, utf16: 'be' };
    this.offset += chunk.length;
    return this.take(this.next.utf16 ? this.narrowed(chunk) : chunk, false);
  }

  end(): Batch {
    return this.take(new Uint8Array(0), true);
  }

  /** One byte a character. Every field that we keep is ASCII. */
  private narrowed(chunk: Uint8Array): Uint8Array {
    const narrow = new Uint8Array((chunk.length + 1) >> 1);
    let length = 0;
    for (const byte of chunk) {
      if (this.half === undefined) {
        this.half = byte;
        continue;
      }
      const unit = this.next.utf16 === 'le' ? this.half | (byte << 8) : (this.half << 8) | byte;
      narrow[length++] = unit < 0x80 ? unit : unit === 0xfeff ? 0x20 : 0x3f;
      this.half = undefined;
    }
    return narrow.subarray(0, length);
  }

  private append(chunk: Uint8Array): Uint8Array {
    const length = this.held + chunk.length;
    if (length > this.buffer.length) {
      // The system gives memory only to the pages that get used, so one large step costs less than doubling would.
      const size = this.held < SMALL_BUFFER_BYTES ? 2 * length : this.maxLineBytes + 2 * chunk.length;
      const larger = this.kit.allocate(Math.max(size, length));
      larger.set(this.buffer.subarray(0, this.held));
      this.buffer = larger;
    }
    this.buffer.set(chunk, this.held);
    return this.buffer.subarray(0, length);
  }

  private take(chunk: Uint8Array, last: boolean): Batch {
    const bytes = this.append(chunk);
    const batch: Batch = { rows: [], damagedLines: [], unreadLines: [], next: this.next };
    const scanner = new LineScanner(this.kit, batch.rows, this.keepsRecords);
    let start = 0;
    let line = this.next.line;
    const scan = (end: number): void => {
      const stop = Math.min(end, start + this.maxLineBytes);
      const state = scanner.scan(bytes, start, stop, line);
      if (stop < end || state === 'unread') batch.unreadLines.push(line);
      else if (state === 'damaged') batch.damagedLines.push(line);
    };

    for (let end = bytes.indexOf(NEWLINE, this.held); end !== -1; end = bytes.indexOf(NEWLINE, start)) {
      if (!this.skipping) scan(end);
      this.skipping = false;
      start = end + 1;
      line++;
    }
    const rest = bytes.length - start;
    if (line !== this.next.line) {
      const restInFile = this.next.utf16 ? 2 * rest + (this.half === undefined ? 0 : 1) : rest;
      this.next = { ...this.next, offset: this.offset - restInFile, line };
    }
    if (!this.skipping && rest > 0 && (last || rest > this.maxLineBytes)) {
      scan(bytes.length);
      this.skipping = true;
    }
    this.held = this.skipping ? 0 : rest;
    if (start > 0) this.buffer.copyWithin(0, start, start + this.held);
    return { ...batch, next: this.next };
  }
}

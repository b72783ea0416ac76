import { ascii, type ByteKit, startsWith } from './bytes.js';
import { BROKEN, RecordScanner } from './record-scanner.js';
import { emptyRow, type Row } from './row.js';

const [OPEN_OBJECT, QUOTE, SPACE] = [0x7b, 0x22, 0x20];
const BOM = Uint8Array.of(0xef, 0xbb, 0xbf);
const ROW_START = ascii('{"parentUuid"');
const WITH_RECORD = new Set<string | undefined>(['user', 'assistant', 'attachment']);
const MAX_PARSED_BYTES = 16 * 1024;
/** Recovery rereads a line once for each object left open on it. This bounds that, as a multiple of its length. */
const MAX_REREADS = 64;
/** Inside a JSON string every quote is escaped, so these match fields and never talk about them. */
const LOOSE_MESSAGE_ID = /(?<!\\)"id"\s{0,8}:\s{0,8}"(msg_[\w-]{1,200})/;
const LOOSE_TOOL_ID = /(?<!\\)"(?:tool_use_)?id"\s{0,8}:\s{0,8}"(toolu_[\w-]{1,200})/;
const LOOSE_WINDOW_BYTES = 1024 * 1024;

/** `damaged`: a record is cut off, and what is left of it was read. `unread`: part of the line was not. */
export type LineState = 'whole' | 'damaged' | 'unread';

/** Adds the records that it finds on lines to `rows`. */
export class LineScanner {
  constructor(
    private readonly kit: ByteKit,
    private readonly rows: Row[],
    private readonly keepsRecords = false,
  ) {}

  scan(bytes: Uint8Array, start: number, end: number, line: number): LineState {
    for (let at = skipGap(bytes, start, end); at < end; ) {
      if (bytes[at] !== OPEN_OBJECT || isWideObject(bytes, at)) {
        const rest = bytes.subarray(at, end);
        return isOtherJson(rest) ? 'whole' : this.recover(rest, line);
      }
      const row = emptyRow(line, false);
      const after = this.record(bytes, at, end, row);
      const next = after === BROKEN ? at : skipGap(bytes, after, end);
      // An object that the line runs on from is the inside of a record whose start is gone.
      if (after === BROKEN || (next < end && bytes[next] !== OPEN_OBJECT)) {
        return this.recover(bytes.subarray(at, end), line);
      }
      this.rows.push(row);
      at = next;
    }
    return 'whole';
  }

  private record(bytes: Uint8Array, start: number, end: number, row: Row): number {
    const scanner = new RecordScanner(this.kit, bytes, end, row);
    const after = scanner.record(start);
    const small = after !== BROKEN && !scanner.sawMessage && after - start <= MAX_PARSED_BYTES;
    if (small && this.kit.text(bytes, start, after).includes('cofferdam'))
      row.ours = parsed(bytes.subarray(start, after));
    if (this.keepsRecords && after !== BROKEN && WITH_RECORD.has(row.type))
      row.record = parsed(bytes.subarray(start, after));
    return after;
  }

  /**
   * A writer that is killed leaves half a record, and the next one appends to it. The next record can then start at
   * any `{`, so each is tried, and kept if it looks like a row.
   */
  private recover(bytes: Uint8Array, line: number): LineState {
    if (holdsWideObject(bytes)) {
      // UTF-16 in a file that began as UTF-8. Its ids are ASCII and so come out, but any other letter may garble the rest.
      const narrow = bytes.filter((byte) => byte !== 0);
      this.scan(narrow, 0, narrow.length, line);
      return 'unread';
    }
    const found: Row[] = [];
    let rereads = 0;
    for (let at = bytes.indexOf(OPEN_OBJECT); at !== -1 && rereads <= MAX_REREADS; ) {
      let after = BROKEN;
      if (this.startsObject(bytes, at)) {
        const row = emptyRow(line, true);
        after = this.record(bytes, at, bytes.length, row);
        if (row.uuid || row.sessionId || row.messageId || row.toolIds[0] || row.prompt || row.ours) found.push(row);
        if (after === BROKEN) rereads++;
      }
      at = bytes.indexOf(OPEN_OBJECT, after === BROKEN ? at + 1 : after);
    }
    const startIsGone = bytes[0] !== OPEN_OBJECT || (found.length === 0 && !startsWith(bytes, 0, ROW_START));
    if (startIsGone) this.rows.push(...this.looseIds(bytes, line, found));
    for (const row of found) this.rows.push(row);
    return rereads > MAX_REREADS ? 'unread' : 'damaged';
  }

  /** False too for a text that ends in `{`, whose closing quote only looks like the start of a key. */
  private startsObject(bytes: Uint8Array, at: number): boolean {
    const quote = skipGap(bytes, at + 1, bytes.length);
    return bytes[quote] === QUOTE && !/^\s*[,\]}]/.test(this.kit.text(bytes, quote + 1, quote + 9));
  }

  /** Ids in a record whose start is gone, so that their place in it cannot be told. */
  private looseIds(bytes: Uint8Array, line: number, found: Row[]): Row[] {
    const text = this.kit.text(bytes, 0, Math.min(bytes.length, LOOSE_WINDOW_BYTES));
    const [messageId, toolId] = [LOOSE_MESSAGE_ID.exec(text)?.[1], LOOSE_TOOL_ID.exec(text)?.[1]];
    const row = emptyRow(line, true);
    if (!found.some((other) => other.messageId === messageId)) row.messageId = messageId;
    if (toolId && !found.some((other) => other.toolIds.includes(toolId))) row.toolIds.push(toolId);
    return row.messageId || row.toolIds[0] ? [row] : [];
  }
}

/** Blanks, the NULs that a crash leaves, and a BOM, which `cat` carries into the middle of a file. */
function skipGap(bytes: Uint8Array, start: number, end: number): number {
  let at = start;
  while (at < end) {
    if ((bytes[at] ?? 0) <= SPACE) at++;
    else if (startsWith(bytes, at, BOM)) at += BOM.length;
    else break;
  }
  return at;
}

function isWideObject(bytes: Uint8Array, at: number): boolean {
  return bytes[at + 1] === 0 && bytes[at + 2] === QUOTE;
}

function holdsWideObject(bytes: Uint8Array): boolean {
  for (let at = bytes.indexOf(OPEN_OBJECT); at !== -1; at = bytes.indexOf(OPEN_OBJECT, at + 1)) {
    if (isWideObject(bytes, at)) return true;
  }
  return false;
}

function parsed(json: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(json));
  } catch {
    return undefined;
  }
}

/** A number, a string or a list with no object in it: odd, and nothing is lost by passing over it. */
function isOtherJson(rest: Uint8Array): boolean {
  return rest.length <= MAX_PARSED_BYTES && !rest.includes(OPEN_OBJECT) && parsed(rest) !== undefined;
}

import { BROKEN, RecordScanner } from './record-scanner.js';
import { emptyRow, type Row } from './row.js';

const [OPEN_OBJECT, QUOTE, SPACE] = [0x7b, 0x22, 0x20];
const MAX_OURS_BYTES = 16 * 1024;
/** Recovery rereads a line once for each object left open on it. This bounds that, as a multiple of its length. */
const MAX_REREADS = 64;
/** Inside a JSON string every quote is escaped, so these match fields and never talk about them. */
const LOOSE_MESSAGE_ID = /(?<!\\)"id"\s{0,8}:\s{0,8}"(msg_[\w-]{1,200})/;
const LOOSE_TOOL_ID = /(?<!\\)"(?:tool_use_)?id"\s{0,8}:\s{0,8}"(toolu_[\w-]{1,200})/;
const LOOSE_WINDOW_BYTES = 1024 * 1024;

/** `damaged`: a record is cut off, and what is left of it was read. `unread`: part of the line was not. */
export type LineState = 'whole' | 'damaged' | 'unread';

/** Adds the records on one line, which has no line break, to `rows`. */
export function scanLine(bytes: Buffer, start: number, end: number, line: number, rows: Row[]): LineState {
  for (let at = skipGap(bytes, start, end); at < end; ) {
    if (bytes[at] !== OPEN_OBJECT) {
      const rest = bytes.subarray(at, end);
      return isOtherJson(rest) ? 'whole' : recover(rest, line, rows);
    }
    const row = emptyRow(line, false);
    const after = scanRecord(bytes, at, end, row);
    if (after === BROKEN) return recover(bytes.subarray(at, end), line, rows);
    const next = skipGap(bytes, after, end);
    // An object that the line runs on from is the inside of a record whose start is gone.
    if (next < end && bytes[next] !== OPEN_OBJECT) return recover(bytes.subarray(at, end), line, rows);
    rows.push(row);
    at = next;
  }
  return 'whole';
}

/** Blanks, the NULs that a crash leaves, and a BOM, which `cat` carries into the middle of a file. */
function skipGap(bytes: Buffer, start: number, end: number): number {
  let at = start;
  while (at < end) {
    if ((bytes[at] ?? 0) <= SPACE) at++;
    else if (bytes[at] === 0xef && bytes[at + 1] === 0xbb && bytes[at + 2] === 0xbf) at += 3;
    else break;
  }
  return at;
}

function scanRecord(bytes: Buffer, start: number, end: number, row: Row): number {
  const scanner = new RecordScanner(bytes, end, row);
  const after = scanner.record(start);
  if (after !== BROKEN && !scanner.sawMessage && after - start <= MAX_OURS_BYTES) {
    const record = bytes.subarray(start, after);
    if (record.includes('cofferdam')) row.ours = parsed(record);
  }
  return after;
}

function parsed(json: Buffer): unknown {
  try {
    return JSON.parse(json.toString());
  } catch {
    return undefined;
  }
}

/** A number, a string or a list with no object in it: odd, and nothing is lost by passing over it. */
function isOtherJson(rest: Buffer): boolean {
  return rest.length <= MAX_OURS_BYTES && !rest.includes(OPEN_OBJECT) && parsed(rest) !== undefined;
}

/**
 * A writer that is killed leaves half a record, and the next one appends to it. The next record can then start at any
 * `{`, so each is tried, and kept if it looks like a row.
 */
function recover(bytes: Buffer, line: number, rows: Row[]): LineState {
  const before = rows.length;
  let rereads = 0;
  for (let at = bytes.indexOf(OPEN_OBJECT); at !== -1; ) {
    let after = BROKEN;
    if (bytes[skipGap(bytes, at + 1, bytes.length)] === QUOTE) {
      const row = emptyRow(line, true);
      after = scanRecord(bytes, at, bytes.length, row);
      if (row.uuid || row.sessionId || row.messageId || row.toolIds[0] || row.ours) rows.push(row);
      if (after === BROKEN && startsKey(bytes, at) && ++rereads > MAX_REREADS) return 'unread';
    }
    at = bytes.indexOf(OPEN_OBJECT, after === BROKEN ? at + 1 : after);
  }
  const startIsGone = rows.length === before || bytes[0] !== OPEN_OBJECT;
  if (startIsGone && !isRowStart(bytes)) rows.splice(before, 0, ...looseIds(bytes, line, rows.slice(before)));
  return 'damaged';
}

/** False for a text that ends in `{`, whose closing quote only looks like the start of a key. */
function startsKey(bytes: Buffer, at: number): boolean {
  return !/^\{\s*"\s*[,\]}]/.test(bytes.toString('latin1', at, at + 16));
}

function isRowStart(bytes: Buffer): boolean {
  return /^\{\s*"parentUuid"/.test(bytes.toString('latin1', 0, 24));
}

/** Ids in a record whose start is gone, so that their place in it cannot be told. */
function looseIds(bytes: Buffer, line: number, found: Row[]): Row[] {
  const text = bytes.toString('latin1', 0, LOOSE_WINDOW_BYTES);
  const [messageId, toolId] = [LOOSE_MESSAGE_ID.exec(text)?.[1], LOOSE_TOOL_ID.exec(text)?.[1]];
  const row = emptyRow(line, true);
  if (!found.some((other) => other.messageId === messageId)) row.messageId = messageId;
  if (toolId && !found.some((other) => other.toolIds.includes(toolId))) row.toolIds.push(toolId);
  return (row.messageId ?? row.toolIds[0]) ? [row] : [];
}

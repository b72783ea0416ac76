// Picks a row's fields out of one JSON record without building it. That is several times as fast as JSON.parse,
// and it keeps what it had found when the record turns out to be cut off.
import { ascii, type ByteKit, startsWith } from './bytes.js';
import type { Row } from './row.js';

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const COLON = 0x3a;
const SPACE = 0x20;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;
const TRUE = ascii('true');
/** Longer values are no ids, and are kept only this far. */
const MAX_FIELD_BYTES = 512;
const WINDOW_BYTES = 384;
/** Up to here a loop beats the cost of calling `indexOf`. */
const SHORT_RUN = 48;
export const BROKEN = -1;

type Nesting = 'row' | 'message' | 'block' | 'fork' | 'params';
type TextField = Exclude<keyof Row, 'line' | 'damaged' | 'prompt' | 'failed' | 'ours'>;
type Wanted = TextField | 'message' | 'content' | 'fork' | 'params' | 'aside' | 'failed';
type KeysByLength = readonly (readonly { bytes: Uint8Array; wanted: Wanted }[] | undefined)[];

function byLength(keys: Record<string, Wanted>): KeysByLength {
  const all = Object.entries(keys).map(([key, wanted]) => ({ bytes: ascii(key), wanted }));
  return Array.from({ length: 32 }, (_, length) => all.filter(({ bytes }) => bytes.length === length));
}

const KEYS: Record<Nesting, KeysByLength> = {
  row: byLength({
    type: 'type',
    subtype: 'subtype',
    sessionId: 'sessionId',
    uuid: 'uuid',
    parentUuid: 'parentUuid',
    logicalParentUuid: 'parentUuid',
    timestamp: 'timestamp',
    requestId: 'requestId',
    requestedModel: 'requestedModel',
    provider: 'provider',
    credential: 'credential',
    slug: 'slug',
    message: 'message',
    forkedFrom: 'fork',
    params: 'params',
    isApiErrorMessage: 'failed',
    isMeta: 'aside',
    isSidechain: 'aside',
    isCompactSummary: 'aside',
  }),
  message: byLength({ id: 'messageId', model: 'model', content: 'content' }),
  block: byLength({ id: 'toolIds', tool_use_id: 'toolIds' }),
  fork: byLength({ sessionId: 'forkedFrom' }),
  params: byLength({ model: 'model' }),
};

/** Every method takes the offset at which something starts, and returns the offset after it or BROKEN. */
export class RecordScanner {
  sawMessage = false;
  private aside = false;
  private window = '';
  private windowStart = 0;

  constructor(
    private readonly kit: ByteKit,
    private readonly bytes: Uint8Array,
    private readonly end: number,
    private readonly row: Row,
  ) {}

  record(start: number): number {
    const after = this.object(start, KEYS.row);
    this.row.prompt = this.row.type === 'user' && !this.aside && this.row.toolIds.length === 0;
    return after;
  }

  private object(start: number, keys: KeysByLength): number {
    const { bytes, end } = this;
    let at = this.blank(start + 1);
    if (at < end && bytes[at] === CLOSE_OBJECT) return at + 1;
    while (at < end && bytes[at] === QUOTE) {
      const keyEnd = this.string(at);
      if (keyEnd === BROKEN) return BROKEN;
      const wanted = this.lookUp(keys, at + 1, keyEnd - 1);
      at = this.blank(keyEnd);
      if (at >= end || bytes[at] !== COLON) return BROKEN;
      at = this.blank(at + 1);
      if (at >= end) return BROKEN;
      at = wanted === undefined ? this.value(at) : this.field(at, wanted);
      if (at === BROKEN) return BROKEN;
      at = this.blank(at);
      if (at >= end) return BROKEN;
      if (bytes[at] === CLOSE_OBJECT) return at + 1;
      if (bytes[at] !== COMMA) return BROKEN;
      at = this.blank(at + 1);
    }
    return BROKEN;
  }

  private lookUp(keys: KeysByLength, start: number, end: number): Wanted | undefined {
    const candidates = keys[end - start];
    if (candidates === undefined) return undefined;
    for (const key of candidates) if (startsWith(this.bytes, start, key.bytes)) return key.wanted;
    return undefined;
  }

  private field(start: number, wanted: Wanted): number {
    const first = this.bytes[start];
    if (wanted === 'message') {
      this.sawMessage = true;
      return first === OPEN_OBJECT ? this.object(start, KEYS.message) : this.value(start);
    }
    if (wanted === 'content') return first === OPEN_ARRAY ? this.blocks(start) : this.value(start);
    if (wanted === 'fork' || wanted === 'params') {
      return first === OPEN_OBJECT ? this.object(start, KEYS[wanted]) : this.value(start);
    }
    if (wanted === 'failed') this.row.failed = startsWith(this.bytes, start, TRUE);
    if (wanted === 'aside') this.aside ||= startsWith(this.bytes, start, TRUE);
    if (wanted === 'aside' || wanted === 'failed' || first !== QUOTE) return this.value(start);
    const after = this.string(start);
    const stop = Math.min(after === BROKEN ? this.end : after - 1, start + 1 + MAX_FIELD_BYTES);
    const text = this.text(start + 1, stop);
    if (wanted === 'toolIds') this.row.toolIds.push(text);
    else this.row[wanted] = text;
    return after;
  }

  /** Fields lie close together, and cutting a string is far cheaper than making one. */
  private text(start: number, end: number): string {
    if (end > this.windowStart + this.window.length) {
      this.window = this.kit.text(this.bytes, start, Math.max(end, Math.min(this.end, start + WINDOW_BYTES)));
      this.windowStart = start;
    }
    return this.window.slice(start - this.windowStart, end - this.windowStart);
  }

  private blocks(start: number): number {
    const { bytes, end } = this;
    let at = this.blank(start + 1);
    if (at < end && bytes[at] === CLOSE_ARRAY) return at + 1;
    while (at < end) {
      at = bytes[at] === OPEN_OBJECT ? this.object(at, KEYS.block) : this.value(at);
      if (at === BROKEN) return BROKEN;
      at = this.blank(at);
      if (at >= end) return BROKEN;
      if (bytes[at] === CLOSE_ARRAY) return at + 1;
      if (bytes[at] !== COMMA) return BROKEN;
      at = this.blank(at + 1);
    }
    return BROKEN;
  }

  private value(start: number): number {
    const { bytes, end } = this;
    const first = bytes[start];
    if (first === QUOTE) return this.string(start);
    if (first === OPEN_OBJECT || first === OPEN_ARRAY) return this.container(start);
    for (let at = start; at < end; at++) {
      const byte = bytes[at];
      if (byte === COMMA || byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) return at;
      if (byte === OPEN_OBJECT || byte === QUOTE) return BROKEN;
    }
    return BROKEN;
  }

  /** Skips an object or array of any depth. Text straight after a string shows that a cut has turned it inside out. */
  private container(start: number): number {
    const { bytes, end } = this;
    let depth = 0;
    for (let at = start; at < end; ) {
      const byte = bytes[at];
      if (byte === QUOTE) {
        at = this.string(at);
        if (at === BROKEN) return BROKEN;
        const next = bytes[at] ?? 0;
        if (next > SPACE && next !== COLON && next !== COMMA && next !== CLOSE_OBJECT && next !== CLOSE_ARRAY) break;
        continue;
      }
      at++;
      if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) depth++;
      else if ((byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) && --depth === 0) return at;
    }
    return BROKEN;
  }

  private string(start: number): number {
    const { bytes } = this;
    let at = start + 1;
    const stop = Math.min(this.end, at + SHORT_RUN);
    while (at < stop && bytes[at] !== QUOTE) at++;
    return at < stop && bytes[at - 1] !== BACKSLASH ? at + 1 : this.longString(at);
  }

  private longString(from: number): number {
    const { bytes, end } = this;
    for (let at = from; at < end; ) {
      // Escaped quotes come in clusters, so after one the next is looked for nearby first.
      const stop = at === from ? at : Math.min(end, at + SHORT_RUN);
      while (at < stop && bytes[at] !== QUOTE) at++;
      if (at === stop) at = bytes.indexOf(QUOTE, at);
      if (at === -1 || at >= end) return BROKEN;
      let before = at - 1;
      while (bytes[before] === BACKSLASH) before--;
      at++;
      if ((at - before) % 2 === 0) return at;
    }
    return BROKEN;
  }

  private blank(start: number): number {
    let at = start;
    while (at < this.end && (this.bytes[at] ?? 0) <= SPACE) at++;
    return at;
  }
}

// To fold a text is to keep its letters and digits alone, as upper-case ASCII.
import type { ByteSet } from './runs.js';

const LOOK_ALIKES = 'АВСЕНКМОРТХЈЅΑΒΕΖΗΙΚΜΝΟΡΤΧ';
const LOOKS_LIKE = 'ABCEHKMOPTXJSABEZHIKMNOPTX';
const NOT_ASCII = 0x80;
const LOWER_CASE = 0x20;

/** The ASCII code that a character is a form of (accented, full-width, circled, Cyrillic twin), or 0. */
function plainForm(character: string): number {
  const plain = character
    .normalize('NFKD')
    .toUpperCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
  if (plain.length !== 1) return 0;
  const code = (LOOKS_LIKE[LOOK_ALIKES.indexOf(plain)] ?? plain).charCodeAt(0);
  return code < NOT_ASCII ? code : 0;
}

/** By code point, filled in as they are met. */
const knownBytes = new Uint8Array(0x110000);

function byteFor(point: number): number {
  if (knownBytes[point] === 0) {
    const character = String.fromCodePoint(point);
    knownBytes[point] = /\s/.test(character) ? 32 : NOT_ASCII | plainForm(character);
  }
  return knownBytes[point] ?? 0;
}

/** One byte for each UTF-16 unit. ASCII stays, white space is a space, and all else is its plain form plus 0x80. */
export function narrow(text: string): Uint8Array {
  const bytes = Buffer.from(text, 'latin1');
  if (Buffer.byteLength(text) === text.length) return bytes;
  for (let offset = 0; offset < text.length; offset++) {
    if (text.charCodeAt(offset) >= NOT_ASCII) bytes[offset] = byteFor(text.codePointAt(offset) ?? 0);
  }
  return bytes;
}

/** The folded code of each byte of a narrowed text, or 0 for one that is dropped. */
const FOLDED = Uint8Array.from({ length: 256 }, (_, byte) => {
  const character = String.fromCharCode(byte & ~NOT_ASCII).toUpperCase();
  return /[A-Z\d]/.test(character) ? character.charCodeAt(0) : 0;
});

/** A way to read the letters of a narrowed text: as they stand, or through a cipher that is its own inverse. */
export class Reading {
  /** The bytes that can stand within a canary: its letters, and all that folding drops. Most words have one that cannot. */
  readonly withinCanary: ByteSet = FOLDED.map((code) => Number(code === 0));
  readonly #codes: Uint8Array;

  constructor(private readonly cipher: (code: number) => number = (code) => code) {
    this.#codes = FOLDED.map(cipher);
  }

  /** Takes folded letters that a canary is spelled with. */
  expect(letters: string): void {
    for (let i = 0; i < letters.length; i++) {
      const code = this.cipher(letters.charCodeAt(i));
      for (const byte of [code, code | LOWER_CASE, code | NOT_ASCII]) this.withinCanary[byte] = 1;
    }
  }

  /** Folds a range of `bytes` into the start of `folded`, and returns how many codes that gave. */
  fold(bytes: Uint8Array, start: number, end: number, folded: Uint8Array): number {
    const codes = this.#codes;
    let length = 0;
    for (let offset = start; offset < end; offset++) {
      const code = codes[bytes[offset] ?? 0] ?? 0;
      if (code !== 0) folded[length++] = code;
    }
    return length;
  }
}

/** Where each code stood that folding this range gives. */
export function foldedOffsets(bytes: Uint8Array, start: number, end: number): number[] {
  const offsets: number[] = [];
  for (let offset = start; offset < end; offset++) if (FOLDED[bytes[offset] ?? 0] !== 0) offsets.push(offset);
  return offsets;
}

export function foldText(text: string): string {
  return String.fromCharCode(...narrow(text).map((byte) => FOLDED[byte] ?? 0)).replaceAll('\0', '');
}

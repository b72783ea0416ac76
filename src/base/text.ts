import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** Control characters but tab and newline, and the marks that reorder text or break a line unseen. */
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]|\p{Cs}/gu;

/** Spells out every character that a terminal or a page would obey instead of showing. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Outside text on one line, so that it cannot pose as a line of ours. */
export function oneLine(text: string): string {
  return printable(text.replace(/\s+/g, ' ').trim());
}

/** `1 session`, `2,000 sessions`. */
export function count(amount: number, one: string, many = `${one}s`): string {
  return `${amount.toLocaleString('en-US')} ${amount === 1 ? one : many}`;
}

/** One word for a POSIX shell, whatever it holds. */
export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/**
 * The text of a user's file: UTF-8 with or without a BOM, or UTF-16 with one. It needs no Node. A byte of any other
 * encoding becomes U+FFFD, so a reader that acts on a value, such as a path, must refuse one that holds it.
 */
export function decodeText(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

// Most runs of base64 or hex decode to noise. Only stretches that could be text, UTF-16 included, are worth a search.
import { SHORTEST_FRAGMENT } from './fragments.js';
import { byteSet, type Range } from './runs.js';

// biome-ignore lint/suspicious/noControlCharactersInRegex: text holds these few, and the others mark noise
const ASCII_TEXT = /[\0\t-\r\x1b -\x7f]/;
const LEADS = /[\xc2-\xf4]/;
const CONTINUES = byteSet(/[\x80-\xbf]/);

/** At `256 * a + b`, whether byte `b` can follow byte `a` in UTF-8 text. */
const CAN_FOLLOW = new Uint8Array(256 * 256);
const [ascii, leads] = [byteSet(ASCII_TEXT), byteSet(LEADS)];
const begins = ascii.map((member, byte) => member | (leads[byte] ?? 0));
const any = begins.map((member, byte) => member | (CONTINUES[byte] ?? 0));
for (let byte = 0; byte < 256; byte++) {
  if (any[byte]) CAN_FOLLOW.set(ascii[byte] ? begins : leads[byte] ? CONTINUES : any, 256 * byte);
}

const followsOn = (bytes: Uint8Array, at: number): boolean =>
  CAN_FOLLOW[((bytes[at - 1] ?? 0) << 8) | (bytes[at] ?? 0)] === 1;

function holdsEnoughCharacters(bytes: Uint8Array, start: number, end: number): boolean {
  let characters = 0;
  for (let at = start; at < end && characters < SHORTEST_FRAGMENT; at++) characters += begins[bytes[at] ?? 0] ?? 0;
  return characters === SHORTEST_FRAGMENT;
}

/** Like `forEachRun`, it reads each window from its far end. */
export function readableRanges(bytes: Uint8Array): Range[] {
  const ranges: Range[] = [];
  for (let start = 0; start + SHORTEST_FRAGMENT <= bytes.length; ) {
    let at = start + SHORTEST_FRAGMENT - 1;
    while (at > start && followsOn(bytes, at)) at--;
    if (at === start) {
      at = start + SHORTEST_FRAGMENT;
      while (at < bytes.length && followsOn(bytes, at)) at++;
      if (holdsEnoughCharacters(bytes, start, at)) ranges.push([start, at]);
    }
    start = at;
  }
  return ranges;
}

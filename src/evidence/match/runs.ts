/** 1 at each byte value that belongs to the set, and 0 elsewhere. */
export type ByteSet = Uint8Array;

export type Range = [start: number, end: number];

/** The bytes that, read as Latin-1, match a pattern for one character. */
export function byteSet(member: RegExp): ByteSet {
  return Uint8Array.from({ length: 256 }, (_, byte) => Number(member.test(String.fromCharCode(byte))));
}

/**
 * Visits each place where at least `shortest` members of the set stand in a row. A regular expression would start again at every byte.
 * This reads each window from its far end, and so steps over most of a text unread.
 */
export function forEachRun(
  bytes: Uint8Array,
  set: ByteSet,
  shortest: number,
  visit: (start: number, end: number) => void,
): void {
  const { length } = bytes;
  for (let start = 0; start + shortest <= length; ) {
    let at = start + shortest - 1;
    while (at >= start && set[bytes[at] ?? 0] === 1) at--;
    if (at < start) {
      at = start + shortest;
      while (at < length && set[bytes[at] ?? 0] === 1) at++;
      visit(start, at);
    }
    start = at + 1;
  }
}

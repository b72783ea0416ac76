/** What the parser needs of its runtime. The in-process hooks have no Node, and Node has faster ways of doing both. */
export interface ByteKit {
  /** At least that long, with any content. It may be the memory that it gave last time. */
  allocate(length: number): Uint8Array;
  /** One character a byte. */
  text(bytes: Uint8Array, start: number, end: number): string;
}

const MAX_ARGUMENTS = 4096;

export const PORTABLE_KIT: ByteKit = {
  allocate: (length) => new Uint8Array(length),
  text(bytes, start, end): string {
    let text = '';
    for (let at = start; at < end; at += MAX_ARGUMENTS) {
      text += Reflect.apply(String.fromCharCode, null, bytes.subarray(at, Math.min(end, at + MAX_ARGUMENTS)));
    }
    return text;
  },
};

export function ascii(text: string): Uint8Array {
  return Uint8Array.from(text, (char) => char.charCodeAt(0));
}

export function startsWith(bytes: Uint8Array, start: number, prefix: Uint8Array): boolean {
  let same = 0;
  while (same < prefix.length && prefix[same] === bytes[start + same]) same++;
  return same === prefix.length;
}

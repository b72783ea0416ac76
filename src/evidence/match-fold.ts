/** A text's letters and digits alone, as upper-case ASCII, and where in the text each one stood. */
export interface Folded {
  codes: Uint8Array;
  offsets: Uint32Array;
}

const LOOK_ALIKES = 'АВСЕНКМОРТХЈЅΑΒΕΖΗΙΚΜΝΟΡΤΧ';
const LOOKS_LIKE = 'ABCEHKMOPTXJSABEZHIKMNOPTX';

/** The ASCII code that a character is a form of (accented, full-width, circled, Cyrillic twin), or 0. */
function plainForm(point: number): number {
  const plain = String.fromCodePoint(point)
    .normalize('NFKD')
    .toUpperCase()
    .replace(/[^\p{L}\p{N}]/gu, '');
  if (plain.length !== 1) return 0;
  const code = (LOOKS_LIKE[LOOK_ALIKES.indexOf(plain)] ?? plain).charCodeAt(0);
  return code < 128 ? code : 0;
}

export function fold(text: string): Folded {
  // One allocation, from Node's pool where it is small. Only the part that is written is ever read.
  const { buffer, byteOffset } = Buffer.allocUnsafe(5 * text.length);
  const offsets = new Uint32Array(buffer, byteOffset, text.length);
  const codes = new Uint8Array(buffer, byteOffset + 4 * text.length, text.length);
  let forms: Map<number, number> | undefined;
  let length = 0;
  for (let offset = 0; offset < text.length; offset++) {
    let code = text.charCodeAt(offset);
    if (code >= 97 && code <= 122) code -= 32;
    else if (code >= 128 && code !== 0xfffd) {
      const point = text.codePointAt(offset) ?? 0;
      forms ??= new Map();
      code = forms.get(point) ?? plainForm(point);
      forms.set(point, code);
    }
    if ((code >= 65 && code <= 90) || (code >= 48 && code <= 57)) {
      codes[length] = code;
      offsets[length++] = offset;
    }
  }
  return { codes: codes.subarray(0, length), offsets };
}

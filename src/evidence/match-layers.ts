// Ways to decode a text. Each is one linear pass, and remembers where in its source each character came from.

export interface Layer {
  name: string;
  text: string;
  /** The range of the source that gave this range of `text`. */
  source(start: number, end: number): [number, number];
}

/** Decoded text, and the range of the source that it stands for. */
type Piece = [text: string, start: number, end: number];

/** As `matchAll`, without its copy of the pattern, which costs more than the search of a short text. */
function* allMatches(pattern: RegExp, text: string): Generator<RegExpExecArray> {
  for (let from = 0; ; ) {
    pattern.lastIndex = from;
    const found = pattern.exec(text);
    if (!found) return;
    from = pattern.lastIndex;
    yield found;
  }
}

function layerOf(name: string, pieces: Piece[]): Layer {
  const starts: number[] = [];
  let length = 0;
  for (const [text] of pieces) {
    starts.push(length);
    length += text.length;
  }
  const locate = (offset: number, step: 0 | 1): number => {
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    const [text, start, end] = pieces[low] ?? ['', 0, 0];
    return start + ((offset + step - (starts[low] ?? 0)) * (end - start)) / (text.length || 1);
  };
  return {
    name,
    text: pieces.map(([text]) => text).join(''),
    source: (start, end) => [Math.floor(locate(start, 0)), Math.ceil(locate(end - 1, 1))],
  };
}

const ESCAPE = new RegExp(
  [
    String.raw`\\u\{(?<a>[\da-f]{1,6})\}|(?:\\u|%u|U\+)(?<b>[\da-f]{4})|(?:\\x|%)(?<c>[\da-f]{2})|&#x(?<d>[\da-f]{1,6});`,
    String.raw`&#(?<decimal>\d{1,7});|\\(?<octal>[0-3][0-7]{2})`,
    // These stand for no letter, yet are spelled with some: entities, tags, terminal colours and white space.
    String.raw`&[a-z]{2,8};|</?[a-z][^<>]{0,80}>|(?:\x1b|\\u001b|\\e)\[[\d;]{0,20}[a-z]|(?<space>\\[nrtf])|\\(?<self>[\\/])`,
  ].join('|'),
  'gi',
);

function unescaped(groups: Record<string, string | undefined>): string {
  const { a, b, c, d, decimal, octal, space, self } = groups;
  const hex = a ?? b ?? c ?? d;
  const code = hex ? Number.parseInt(hex, 16) : octal ? Number.parseInt(octal, 8) : Number(decimal);
  if (code <= 0x10ffff) return String.fromCodePoint(code);
  return space ? '\n' : (self ?? '');
}

function escapes(text: string): Layer[] {
  const pieces: Piece[] = [];
  let done = 0;
  for (const { 0: found, index, groups } of allMatches(ESCAPE, text)) {
    if (index > done) pieces.push([text.slice(done, index), done, index]);
    done = index + found.length;
    pieces.push([unescaped(groups ?? {}), index, done]);
  }
  return done === 0 ? [] : [layerOf('escapes', [...pieces, [text.slice(done), done, text.length]])];
}

interface Encoding {
  name: string;
  run: RegExp;
  filler: RegExp;
  /** How many characters make a group. A run can begin anywhere in one. */
  group: number;
  decode(digits: string): string;
}

const ENCODINGS: readonly Encoding[] = [
  {
    name: 'base64',
    run: /[\w+/\r\n-]{14,}/g,
    filler: /[\r\n]/g,
    group: 4,
    decode: (digits) => Buffer.from(digits, 'base64').toString(),
  },
  {
    name: 'hex',
    run: /[\da-fx\s:,-]{20,}/gi,
    filler: /0x|[^\da-f]/gi,
    group: 2,
    decode: (digits) => Buffer.from(digits, 'hex').toString(),
  },
  {
    name: 'character codes',
    run: /\d[\d\s,]{28,}/g,
    filler: /,/g,
    group: 1,
    decode: (digits) => Buffer.from(digits.split(/\s+/).map(Number)).toString(),
  },
];

/** Most runs decode to noise. Only stretches that could be text, UTF-16 included, are worth a search. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the marks of noise
const READABLE = /[^\ufffd\x01-\x08\x0e-\x1a\x1c-\x1f]{10,}/g;

function readablePieces(decoded: string, start: number, end: number): Piece[] {
  const place = (offset: number): number => start + (offset * (end - start)) / decoded.length;
  return [...allMatches(READABLE, decoded)].map(({ 0: text, index }) => {
    return [text, place(index), place(index + text.length)];
  });
}

function encoded(text: string, { name, run, filler, group, decode }: Encoding): Layer[] {
  const readings: Piece[][] = [];
  for (const { 0: found, index } of allMatches(run, text)) {
    const digits = found.replace(filler, group === 1 ? ' ' : '');
    for (let skip = 0; skip < group; skip++) {
      for (const piece of readablePieces(decode(digits.slice(skip)), index + skip, index + found.length)) {
        readings[skip] ??= [];
        readings[skip]?.push(piece);
      }
    }
  }
  return readings.filter(Boolean).map((pieces) => layerOf(name, pieces));
}

/** Every reading of `text` with one encoding taken off. */
export function decodings(text: string): Layer[] {
  return [...escapes(text), ...ENCODINGS.flatMap((encoding) => encoded(text, encoding))];
}

// Ways to decode a text. Each is one linear pass, and remembers where in its source each character came from.
import { readableRanges } from './readable.js';
import { type ByteSet, byteSet, forEachRun, type Range } from './runs.js';
import { SplicedText } from './spliced.js';

export interface Decoding {
  name: string;
  text: string;
  /** The range of the source that gave this range of `text`. */
  source(start: number, end: number): Range;
}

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

/** Every escape holds one of these, and `includes` rules them out many times faster than the pattern can. */
const ESCAPE_MARKS = ['\\', '%', '&', '<', '\x1b'];

function escapes(text: string): Decoding[] {
  if (!ESCAPE_MARKS.some((mark) => text.includes(mark)) && !(text.includes('+') && /U\+[\da-f]{4}/i.test(text)))
    return [];
  const plain = new SplicedText();
  let done = 0;
  for (const { 0: found, index, groups } of allMatches(ESCAPE, text)) {
    plain.add(text.slice(done, index), done, index);
    done = index + found.length;
    plain.add(unescaped(groups ?? {}), index, done);
  }
  if (done === 0) return [];
  plain.add(text.slice(done), done, text.length);
  return [{ name: 'escapes', text: plain.text, source: (start, end) => plain.source(start, end) }];
}

interface Encoding {
  name: string;
  /** What a run of it is made of, and how long the shortest that could hold a fragment is. */
  characters: ByteSet;
  shortest: number;
  /** A run without its filler, spelled as Node's `encoding` reads it. */
  digitsOf(run: string): string;
  encoding: BufferEncoding;
  /** The digits of one group that gives zeros. A canary can begin anywhere in a group. */
  zeros: string;
  bytesPerGroup: number;
}

const ENCODINGS: readonly Encoding[] = [
  {
    name: 'base64',
    characters: byteSet(/[\w+/\r\n-]/),
    shortest: 14,
    digitsOf: (run) => run.replaceAll('\n', '').replaceAll('\r', ''),
    encoding: 'base64',
    zeros: 'AAAA',
    bytesPerGroup: 3,
  },
  {
    name: 'hex',
    characters: byteSet(/[\da-fx\t-\r :,-]/i),
    shortest: 20,
    digitsOf: (run) => run.replace(/0x|[^\da-f]/gi, ''),
    encoding: 'hex',
    zeros: '00',
    bytesPerGroup: 1,
  },
  {
    name: 'character codes',
    characters: byteSet(/[\d\t-\r ,]/),
    shortest: 29,
    digitsOf: (run) => Buffer.from(run.match(/\d+/g)?.map(Number) ?? []).toString('latin1'),
    encoding: 'latin1',
    zeros: '\0',
    bytesPerGroup: 1,
  },
];

/** The digits of all runs in one text, so that each alignment is decoded once. Each run is filled up to whole groups. */
function allDigits(
  text: string,
  narrowed: Uint8Array,
  { characters, shortest, digitsOf, zeros }: Encoding,
): SplicedText {
  const digits = new SplicedText();
  forEachRun(narrowed, characters, shortest, (start, end) => {
    digits.add(digitsOf(text.slice(start, end)), start, end);
    const inLastGroup = digits.text.length % zeros.length;
    if (inLastGroup > 0) digits.add(zeros.slice(inLastGroup), end, end);
  });
  return digits;
}

function* decoded(digits: SplicedText, { name, encoding, zeros, bytesPerGroup }: Encoding): Generator<Decoding> {
  const digitsPerByte = zeros.length / bytesPerGroup;
  const { length } = digits.text;
  // Node decodes whole groups several times faster.
  const padded = digits.text + zeros;
  for (let skip = 0; skip < zeros.length && skip < length; skip++) {
    const bytes = Buffer.from(padded.slice(skip, skip + length), encoding);
    const readable = new SplicedText();
    for (const [start, end] of readableRanges(bytes)) {
      readable.add(bytes.toString('utf8', start, end), skip + start * digitsPerByte, skip + end * digitsPerByte);
    }
    yield { name, text: readable.text, source: (start, end) => digits.source(...readable.source(start, end)) };
  }
}

/** Every reading of `text` with one encoding taken off. `narrowed` is the text as `narrow` gives it. */
export function* decodings(text: string, narrowed: Uint8Array): Generator<Decoding> {
  yield* escapes(text);
  for (const encoding of ENCODINGS) yield* decoded(allDigits(text, narrowed, encoding), encoding);
}

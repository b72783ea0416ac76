import { CANARY_ALPHABET, CANARY_LENGTH, isCanaryAt } from '../canary.js';
import { decodings } from './decodings.js';
import { foldedOffsets, foldText, narrow, Reading } from './fold.js';
import { type Found, FragmentIndex, SHORTEST_FRAGMENT } from './fragments.js';
import { withoutRepeats } from './repeats.js';
import { forEachRun } from './runs.js';

export interface Match {
  canary: string;
  /** The part of the searched text that carries it, verbatim. */
  text: string;
  /** The disguises that were seen through, such as `base64` or `fragment`. Empty for an exact copy. */
  disguises: string[];
  /** How many of the canary's letters and digits came in a row. */
  length: number;
  whole: boolean;
}

/** A fragment this long always counts. */
const SURE_FRAGMENT = 12;
const DEPTH = 3;

interface Hit {
  start: number;
  end: number;
  length: number;
  whole: boolean;
  disguises: string[];
}

const rot13 = (code: number): number => (code < 65 ? code : 65 + ((code - 52) % 26));

/** With no `subarray`, which costs more than turning a short run. */
function reverse(codes: Uint8Array, length: number): void {
  for (let left = 0, right = length - 1; left < right; left++, right--) {
    const code = codes[left] ?? 0;
    codes[left] = codes[right] ?? 0;
    codes[right] = code;
  }
}

export interface IndexOptions {
  /** Also finds canaries that were never added, such as those of earlier runs, by their form. Only whole ones show it. */
  byForm?: boolean;
}

/** Finds any number of canaries in a text, in time that is linear in the text. */
export class CanaryIndex {
  readonly #fragments = new FragmentIndex();
  readonly #plain = new Reading();
  readonly #rot13 = new Reading(rot13);
  readonly #byForm: boolean;
  #size = 0;

  constructor(canaries: Iterable<string> = [], { byForm = false }: IndexOptions = {}) {
    this.#byForm = byForm;
    if (byForm) this.#addLetters(CANARY_ALPHABET);
    for (const canary of canaries) this.add(canary);
  }

  /** A canary must look random throughout, as those of `newCanary` do: any ten of its characters may be a match. */
  add(canary: string): void {
    const letters = /^[A-Z\d]*$/.test(canary) ? canary : foldText(canary);
    if (letters.length < SURE_FRAGMENT) throw new RangeError(`A canary needs ${SURE_FRAGMENT} letters or digits.`);
    this.#fragments.add({ canary, letters });
    this.#addLetters(letters);
    this.#size++;
  }

  #addLetters(letters: string): void {
    this.#plain.expect(letters);
    this.#rot13.expect(letters);
  }

  /** The longest match of each canary in any of the texts. Put a reply before the raw response that holds it. */
  findInAll(texts: readonly string[]): Match[] {
    const best = new Map<string, Match>();
    for (const match of withoutRepeats(texts).flatMap((text) => this.find(text))) {
      if (match.length > (best.get(match.canary)?.length ?? 0)) best.set(match.canary, match);
    }
    return [...best.values()];
  }

  /** The best match of each canary that the text carries. */
  find(text: string): Match[] {
    // Each character of a canary is one of 27, so a longer text or more canaries need a longer fragment to rule out chance.
    const odds = 1e9 * text.length * this.#size * 30;
    const shortest = Math.min(SURE_FRAGMENT, Math.max(SHORTEST_FRAGMENT, Math.ceil(Math.log(odds) / Math.log(27))));
    return Array.from(this.#search(text, shortest, DEPTH), ([canary, { start, end, length, whole, disguises }]) => {
      const carrier = text.slice(start, (text.codePointAt(end - 1) ?? 0) > 0xffff ? end + 1 : end);
      const reformatted = whole && disguises.length === 0 && carrier !== canary;
      const all = [...disguises, ...(reformatted ? ['reformatted'] : []), ...(whole ? [] : ['fragment'])];
      return { canary, text: carrier, disguises: all, length, whole };
    });
  }

  #search(text: string, shortest: number, depth: number): Map<string, Hit> {
    const best = new Map<string, Hit>();
    if (text.length < shortest) return best;
    const keep = (canary: string, found: Hit): void => {
      if (found.length > (best.get(canary)?.length ?? 0)) best.set(canary, found);
    };
    const narrowed = narrow(text);
    this.#searchLetters(narrowed, this.#plain, shortest, keep);
    if (depth === DEPTH) this.#searchLetters(narrowed, this.#rot13, shortest, keep);
    for (const decoding of depth > 0 ? decodings(text, narrowed) : []) {
      for (const [canary, found] of this.#search(decoding.text, shortest, depth - 1)) {
        const [start, end] = decoding.source(found.start, found.end);
        keep(canary, { ...found, start, end, disguises: [decoding.name, ...found.disguises] });
      }
    }
    return best;
  }

  /** Folds and scans only those stretches of a narrowed text that could hold a fragment. */
  #searchLetters(
    bytes: Uint8Array,
    reading: Reading,
    shortest: number,
    keep: (canary: string, hit: Hit) => void,
  ): void {
    // From Node's pool where it is small. Only the part that is written is ever read.
    const codes = Buffer.allocUnsafe(bytes.length);
    forEachRun(bytes, reading.withinCanary, shortest, (start, end) => {
      const count = reading.fold(bytes, start, end, codes);
      if (count < shortest) return;
      let offsets: number[] | undefined;
      const keepAs = (disguises: string[], found: readonly Found[]): void => {
        for (const { needle, from, length } of found) {
          offsets ??= foldedOffsets(bytes, start, end);
          const first = disguises.includes('reversed') ? count - from - length : from;
          const place = { start: offsets[first] ?? start, end: (offsets[first + length - 1] ?? start) + 1 };
          keep(needle.canary, { ...place, length, whole: length === needle.letters.length, disguises });
        }
      };
      const forwards = this.#scan(codes, count, shortest);
      if (forwards.length > 0) keepAs(reading === this.#plain ? [] : ['rot13'], forwards);
      if (reading !== this.#plain) return;
      reverse(codes, count);
      const backwards = this.#scan(codes, count, shortest);
      if (backwards.length > 0) keepAs(['reversed'], backwards);
    });
  }

  #scan(codes: Uint8Array, count: number, shortest: number): Found[] {
    const found = this.#fragments.scan(codes, count, shortest);
    for (let from = 0; this.#byForm && from + CANARY_LENGTH <= count; from++) {
      if (!isCanaryAt(codes, from)) continue;
      const canary = String.fromCharCode(...codes.subarray(from, from + CANARY_LENGTH));
      found.push({ needle: { canary, letters: canary }, from, length: CANARY_LENGTH });
    }
    return found;
  }
}

/** For one search. Keep a `CanaryIndex` for many. */
export function findCanaries(text: string, canaries: Iterable<string>): Match[] {
  return new CanaryIndex(canaries).find(text);
}

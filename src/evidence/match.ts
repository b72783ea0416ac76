import { fold } from './match-fold.js';
import { decodings } from './match-layers.js';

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
/** Down to this length a fragment counts if, in this text, chance would give it less than once in a billion searches. */
const SHORTEST_FRAGMENT = 10;
/** Every fragment that counts holds one whole indexed block, since BLOCK + STRIDE - 1 = SHORTEST_FRAGMENT. */
const BLOCK = 6;
const STRIDE = 5;
const BLOCK_MASK = 2 ** (5 * BLOCK) - 1;
const DEPTH = 3;
const SIEVE_PER_BLOCK = 8;

interface Needle {
  canary: string;
  letters: string;
}

interface Block {
  needle: Needle;
  at: number;
  next: Block | undefined;
}

interface Found {
  start: number;
  end: number;
  length: number;
  whole: boolean;
  disguises: string[];
}

const roll = (hash: number, code: number): number => ((hash << 5) | (code & 31)) & BLOCK_MASK;
const rot13 = (code: number): number => (code < 65 ? code : 65 + ((code - 52) % 26));

/** Finds any number of canaries in a text, in time that is linear in the text. */
export class CanaryIndex {
  readonly #blocks = new Map<number, Block>();
  /** Set at the low bits of each block's hash. It stays sparse, so most places in a text need no look-up in the map. */
  #sieve = new Uint8Array(SIEVE_PER_BLOCK * 16);
  #size = 0;

  constructor(canaries: Iterable<string> = []) {
    for (const canary of canaries) this.add(canary);
  }

  /** A canary must be random throughout, as those of `newCanary` are: any ten of its characters may be a match. */
  add(canary: string): void {
    const letters = /^[A-Z\d]*$/.test(canary) ? canary : String.fromCharCode(...fold(canary).codes);
    if (letters.length < SURE_FRAGMENT) throw new RangeError(`A canary needs ${SURE_FRAGMENT} letters or digits.`);
    const needle = { canary, letters };
    for (let at = 0; at + BLOCK <= letters.length; at += STRIDE) {
      let hash = 0;
      for (let i = at; i < at + BLOCK; i++) hash = roll(hash, letters.charCodeAt(i));
      this.#blocks.set(hash, { needle, at, next: this.#blocks.get(hash) });
      this.#sieve[hash & (this.#sieve.length - 1)] = 1;
    }
    if (this.#blocks.size * SIEVE_PER_BLOCK > this.#sieve.length) {
      this.#sieve = new Uint8Array(this.#sieve.length * 2);
      for (const hash of this.#blocks.keys()) this.#sieve[hash & (this.#sieve.length - 1)] = 1;
    }
    this.#size++;
  }

  /** The best match of each canary that the text carries. */
  find(text: string): Match[] {
    const odds = 1e9 * text.length * this.#size * 30;
    const shortest = Math.min(SURE_FRAGMENT, Math.max(SHORTEST_FRAGMENT, Math.ceil(Math.log(odds) / Math.log(27))));
    return Array.from(this.#search(text, shortest, DEPTH), ([canary, { start, end, length, whole, disguises }]) => {
      const carrier = text.slice(start, (text.codePointAt(end - 1) ?? 0) > 0xffff ? end + 1 : end);
      const reformatted = whole && disguises.length === 0 && carrier !== canary;
      const all = [...disguises, ...(reformatted ? ['reformatted'] : []), ...(whole ? [] : ['fragment'])];
      return { canary, text: carrier, disguises: all, length, whole };
    });
  }

  #search(text: string, shortest: number, depth: number): Map<string, Found> {
    const best = new Map<string, Found>();
    if (text.length < shortest) return best;
    const keep = (canary: string, found: Found): void => {
      if (found.length > (best.get(canary)?.length ?? 0)) best.set(canary, found);
    };
    const { codes, offsets } = fold(text);
    const scan = (disguises: string[], backwards: boolean): void =>
      this.#scan(codes, shortest, ({ canary, letters }, from, length) => {
        const first = backwards ? codes.length - from - length : from;
        const [start = 0, last = 0] = [offsets[first], offsets[first + length - 1]];
        keep(canary, { start, end: last + 1, length, whole: length === letters.length, disguises });
      });
    scan([], false);
    codes.reverse();
    scan(['reversed'], true);
    if (depth === DEPTH) {
      codes.reverse();
      for (let i = 0; i < codes.length; i++) codes[i] = rot13(codes[i] ?? 0);
      scan(['rot13'], false);
    }
    for (const layer of depth > 0 ? decodings(text) : []) {
      for (const [canary, found] of this.#search(layer.text, shortest, depth - 1)) {
        const [start, end] = layer.source(found.start, found.end);
        keep(canary, { ...found, start, end, disguises: [layer.name, ...found.disguises] });
      }
    }
    return best;
  }

  #scan(codes: Uint8Array, shortest: number, report: (needle: Needle, from: number, length: number) => void): void {
    const sieve = this.#sieve;
    let hash = 0;
    for (let i = 0; i < codes.length; i++) {
      hash = roll(hash, codes[i] ?? 0);
      if (sieve[hash & (sieve.length - 1)] === 0) continue;
      for (let block = this.#blocks.get(hash); block; block = block.next) {
        const { letters } = block.needle;
        const shift = i + 1 - BLOCK - block.at;
        let [from, to] = [block.at, block.at];
        while (to < letters.length && codes[shift + to] === letters.charCodeAt(to)) to++;
        while (from > 0 && codes[shift + from - 1] === letters.charCodeAt(from - 1)) from--;
        if (to - from >= shortest) report(block.needle, shift + from, to - from);
      }
    }
  }
}

/** For one search. Keep a `CanaryIndex` for many. */
export function findCanaries(text: string, canaries: Iterable<string>): Match[] {
  return new CanaryIndex(canaries).find(text);
}

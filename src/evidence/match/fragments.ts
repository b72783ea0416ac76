/** Down to this length a fragment counts if, in this text, chance would give it less than once in a billion searches. */
export const SHORTEST_FRAGMENT = 10;
/** Every fragment that counts holds one whole indexed block, since BLOCK + STRIDE - 1 = SHORTEST_FRAGMENT. */
const BLOCK = 6;
const STRIDE = 5;
const BLOCK_MASK = 2 ** (5 * BLOCK) - 1;
const SIEVE_PER_BLOCK = 8;

export interface Needle {
  canary: string;
  /** The canary, folded. */
  letters: string;
}

export interface Found {
  needle: Needle;
  from: number;
  length: number;
}

interface IndexedBlock {
  needle: Needle;
  at: number;
  next: IndexedBlock | undefined;
}

const roll = (hash: number, code: number): number => ((hash << 5) | (code & 31)) & BLOCK_MASK;

/** Finds parts of known canaries in a folded text. */
export class FragmentIndex {
  readonly #blocks = new Map<number, IndexedBlock>();
  /** Set at the low bits of each block's hash. It stays sparse, so most places in a text need no look-up in the map. */
  #sieve = new Uint8Array(2 ** 15);

  add(needle: Needle): void {
    const { letters } = needle;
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
  }

  /** The fragments of at least `shortest` codes among the first `count`. */
  scan(codes: Uint8Array, count: number, shortest: number): Found[] {
    const found: Found[] = [];
    const sieve = this.#sieve;
    let hash = 0;
    for (let i = 0; i < count; i++) {
      hash = roll(hash, codes[i] ?? 0);
      if (sieve[hash & (sieve.length - 1)] === 0 || i < BLOCK - 1) continue;
      for (let block = this.#blocks.get(hash); block; block = block.next) {
        const { letters } = block.needle;
        const shift = i + 1 - BLOCK - block.at;
        let [from, to] = [block.at, block.at];
        while (shift + to < count && codes[shift + to] === letters.charCodeAt(to)) to++;
        while (shift + from > 0 && codes[shift + from - 1] === letters.charCodeAt(from - 1)) from--;
        if (to - from >= shortest) found.push({ needle: block.needle, from: shift + from, length: to - from });
      }
    }
    return found;
  }
}

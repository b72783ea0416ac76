import type { Range } from './runs.js';

/** The index of the last of these rising numbers that is at most `limit`. */
function lastAtMost(rising: readonly number[], limit: number): number {
  let [low, high] = [0, rising.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((rising[middle] ?? 0) <= limit) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** A text put together from pieces, each of which stands for a range of some source. */
export class SplicedText {
  text = '';
  readonly #starts: number[] = [];
  readonly #sourceStarts: number[] = [];
  readonly #sourceEnds: number[] = [];

  add(piece: string, start: number, end: number): void {
    if (piece === '') return;
    this.#starts.push(this.text.length);
    this.#sourceStarts.push(start);
    this.#sourceEnds.push(end);
    this.text += piece;
  }

  /** The range of the source that gave this range of `text`. Within a piece it goes by proportion. */
  source(start: number, end: number): Range {
    return [Math.floor(this.#locate(start, 0)), Math.ceil(this.#locate(end - 1, 1))];
  }

  #locate(offset: number, step: 0 | 1): number {
    const piece = lastAtMost(this.#starts, offset);
    const [from = 0, to = this.text.length] = [this.#starts[piece], this.#starts[piece + 1]];
    const [start = 0, end = 0] = [this.#sourceStarts[piece], this.#sourceEnds[piece]];
    return start + (Math.min(offset + step - from, to - from) * (end - start)) / (to - from);
  }
}

/** Enough work at once to keep the disk busy, and far fewer open files than any system allows. */
const BATCH_SIZE = 16;

export function* batchesOf<Item>(items: readonly Item[]): Generator<{ batch: Item[]; done: number }> {
  for (let done = 0; done < items.length; done += BATCH_SIZE)
    yield { batch: items.slice(done, done + BATCH_SIZE), done };
}

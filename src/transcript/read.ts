import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import type { ByteKit } from './bytes.js';
import { type Batch, type ParserOptions, TranscriptParser } from './parser.js';

const CHUNK_BYTES = 256 * 1024;

const NODE_KIT: ByteKit = {
  allocate: (length) => Buffer.allocUnsafeSlow(length),
  // The parser only passes back views of what `allocate` gave it.
  text: (bytes, start, end) => (bytes as Buffer).toString('latin1', start, end),
};

export interface ReadOptions extends ParserOptions {
  chunkBytes?: number;
}

/** Yields the rows of a file in order, a batch at a time. Throws the system's error when the file cannot be read. */
export function* readTranscript(path: string, options: ReadOptions = {}): Generator<Batch, void> {
  // Without O_NONBLOCK, opening a named pipe would wait for ever.
  const file = openSync(path, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
  try {
    if (!fstatSync(file).isFile()) throw new Error(`${path} is not a regular file`);
    const parser = new TranscriptParser({ kit: NODE_KIT, ...options });
    const chunk = Buffer.allocUnsafe(options.chunkBytes ?? CHUNK_BYTES);
    for (let offset = options.from?.offset ?? 0; ; ) {
      const got = readSync(file, chunk, 0, chunk.length, offset);
      if (got === 0) break;
      offset += got;
      yield parser.push(chunk.subarray(0, got));
    }
    yield parser.end();
  } finally {
    closeSync(file);
  }
}

import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import type { ByteKit } from './bytes.js';
import { type Batch, type ParserOptions, TranscriptParser } from './parser.js';

const CHUNK_BYTES = 128 * 1024;

/** The parser only passes back views of what `allocate` gave it. */
const bufferText: ByteKit['text'] = (bytes, start, end) => (bytes as Buffer).toString('latin1', start, end);

export interface ReadOptions extends ParserOptions {
  chunkBytes?: number;
}

/** The caller closes it. Throws the system's error when it cannot be read. */
export function openTranscript(path: string): number {
  // Without O_NONBLOCK, opening a named pipe would wait for ever.
  const file = openSync(path, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
  if (fstatSync(file).isFile()) return file;
  closeSync(file);
  throw new Error(`${path} is not a regular file`);
}

/** Reads one file at a time, all in the same memory: fresh pages cost more than parsing does. */
export class TranscriptReader {
  private readonly chunk = Buffer.allocUnsafeSlow(CHUNK_BYTES);
  private lines = Buffer.alloc(0);
  private readonly kit: ByteKit = {
    allocate: (length) => {
      if (this.lines.length < length) this.lines = Buffer.allocUnsafeSlow(length);
      return this.lines;
    },
    text: bufferText,
  };

  /** The rows of lines that were read already. */
  parse(lines: Uint8Array): Batch[] {
    const parser = new TranscriptParser({ kit: this.kit });
    return [parser.push(lines), parser.end()];
  }

  /** Yields the rows of a file in order, a batch at a time. Throws the system's error when it cannot be read. */
  *read(path: string, options: ReadOptions = {}): Generator<Batch, void> {
    const file = openTranscript(path);
    try {
      const parser = new TranscriptParser({ kit: this.kit, ...options });
      const chunk = this.chunk.subarray(0, options.chunkBytes);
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
}

export function readTranscript(path: string, options?: ReadOptions): Generator<Batch, void> {
  return new TranscriptReader().read(path, options);
}

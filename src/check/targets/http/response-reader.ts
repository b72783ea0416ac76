import { PassThrough, type Transform } from 'node:stream';
import { TextDecoder } from 'node:util';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { type HttpResponse, headerOf } from './messages.js';
import { watchForDone } from './streams.js';

/** How long a stream may stay open after `[DONE]`. What comes in that time is searched too. */
const AFTER_DONE_MS = 200;

type Head = Pick<HttpResponse, 'status' | 'headers'> & { statusText: string };

function headerLines(headers: HttpResponse['headers']): string[] {
  return Object.entries(headers).flatMap(([name, values = []]) => [values].flat().map((value) => `${name}: ${value}`));
}

function decompressorFor(encoding = 'identity'): Transform {
  if (/^identity$/i.test(encoding)) return new PassThrough();
  return /^br$/i.test(encoding) ? createBrotliDecompress() : createUnzip();
}

/** Collects one response as it arrives. However that ends, `onResponse` gets all that came, once. */
export class ResponseReader {
  readonly #decoder: TextDecoder;
  readonly #watch: (piece: string) => void;
  readonly #envelope: string[];
  #decompressor: Transform | undefined;
  #text = '';
  #bytes = 0;
  #incomplete: string | undefined;
  #afterDone: NodeJS.Timeout | undefined;
  #finished = false;

  constructor(
    private readonly head: Head,
    private readonly maxBytes: number,
    private readonly onResponse: (response: HttpResponse) => void,
  ) {
    const contentType = headerOf(head, 'content-type');
    this.#decoder = new TextDecoder(/charset="?(utf-16(?:[bl]e)?)/i.exec(contentType ?? '')?.[1]);
    this.#envelope = [head.statusText, ...headerLines(head.headers)];
    this.#watch = watchForDone(contentType, () => {
      this.#afterDone ??= setTimeout(() => this.#finish(), AFTER_DONE_MS);
    });
  }

  write(chunk: Buffer): void {
    if (this.#finished || chunk.length === 0) return;
    // Made at the first byte, since an empty body is no valid gzip.
    this.#decompressor ??= decompressorFor(headerOf(this.head, 'content-encoding'))
      .on('data', (plain: Buffer) => this.#add(plain))
      .on('error', (error) => this.#finish(`the reply could not be unpacked: ${error.message}`))
      .on('end', () => this.#finish());
    this.#decompressor.write(chunk);
  }

  end(trailers: HttpResponse['headers'] = {}): void {
    this.#envelope.push(...headerLines(trailers));
    if (this.#decompressor) this.#decompressor.end();
    else this.#finish();
  }

  /** No more will come. That is no fault once the stream has said `[DONE]`. */
  breakOff(why: string): void {
    if (!this.#afterDone) this.#incomplete ??= why;
    this.end();
  }

  #add(plain: Buffer): void {
    const piece = this.#decoder.decode(plain, { stream: true });
    this.#text += piece;
    this.#bytes += plain.length;
    if (this.#bytes > this.maxBytes) this.#finish(`the reply is longer than maxReplyBytes (${this.maxBytes})`);
    else this.#watch(piece);
  }

  #finish(why?: string): void {
    if (this.#finished) return;
    this.#finished = true;
    clearTimeout(this.#afterDone);
    this.#decompressor?.destroy();
    const { status, headers } = this.head;
    const text = this.#text + this.#decoder.decode();
    this.onResponse({
      status,
      headers,
      envelope: this.#envelope.join('\n'),
      text,
      incomplete: this.#incomplete ?? why,
    });
  }
}
